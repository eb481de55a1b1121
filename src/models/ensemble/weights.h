#pragma once

#include "models/regressor/recipe.h"
#include "models/target_space.h"

namespace askance {

struct Weighing {
  std::vector<double> weights;
  // Each family's own CRPS, in the target's units.
  std::vector<double> crps;
};

// `predictions` holds the storage of each family's Prediction of the same held-out rows. They are
// judged as users would see them: in the target's own units, with its support applied.
Weighing choose_weights(const std::vector<Matrix<double>>& predictions, std::span<const double> y,
                        const TargetSpace& space, const RegressorRecipe& recipe, Random random,
                        ThreadPool& pool);

// Sets the weights below `least` to zero, and scales the rest to add up to one.
void drop_light_weights(std::vector<double>& weights, double least);

// The storage of the weighted mixture, without the families that have no weight.
Matrix<double> mix(const std::vector<Matrix<double>>& predictions, std::span<const double> weights);

}  // namespace askance
