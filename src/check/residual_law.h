#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "askance/runtime.h"

namespace askance::checking {

// What a row says about one of its numbers, in the column's own units. For a category, the
// likeliest level and the share of the others.
struct Prediction {
  double value = 0;
  double spread = 1;
};

// The value below which `share` of these lie. They must not be empty.
double quantile_of(std::vector<double> values, double share);

// The density of a right number around its prediction: a mixture of Student's t on the plain and on
// the logarithmic scale, each with the tail that the column shows. A number is surprising only if
// it is so on both.
class ResidualLaw {
 public:
  ResidualLaw() = default;
  // No width is below `resolution`, the step between neighbouring values.
  ResidualLaw(std::span<const double> values, std::span<const Prediction> predictions,
              double resolution, bool try_logarithm);

  double density(double value, Prediction prediction) const;

 private:
  struct Scale {
    bool logarithmic = false;
    double weight = 0, usual_spread = 1, width = 1, freedom = 4, peak = 0;

    // The value's distance from the prediction in units of the row's spread, and that unit.
    std::pair<double, double> residual(double value, Prediction prediction) const;
    double density(double value, Prediction prediction, double resolution) const;
    void fit(std::span<const double> values, std::span<const Prediction> predictions,
             double resolution);
  };

  std::array<Scale, 2> scales_;
  double resolution_ = 0;
};

}  // namespace askance::checking
