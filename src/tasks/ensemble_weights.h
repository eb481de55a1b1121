#pragma once

#include "tasks/ensemble.h"

namespace askance {

// Sets each family's weight and CRPS. `predictions` holds the storage of each one's Prediction of
// the held-out rows, and `targets` their targets as one row.
void choose_weights(std::vector<Family>& families, const std::vector<Matrix<double>>& predictions,
                    In<double> targets, ThreadPool& pool);

}  // namespace askance
