#pragma once

#include <vector>

#include "compute/mixture_rows.h"
#include "compute/scratch.h"

namespace askance {

// Predictive distributions of a tile of rows, in standardised units of the target.
struct Prediction {
  Mixture<double> mixture;
  // The part of each row's variance that more training rows would remove.
  double* model_variance = nullptr;

  static Index storage_rows(Index components) { return 3 * components + 1; }

  static Prediction over(View<double> storage) {
    const Index count = storage.rows / 3;
    return {
        {storage.top(count), storage.row_range(count, count), storage.row_range(2 * count, count)},
        storage[3 * count]};
  }

  static Prediction in_scratch(Index components, Index cols) {
    return over(scratch<double>(storage_rows(components), cols));
  }
};

// Each column's mean and variance, as two rows in scratch memory.
View<double> moments(const Mixture<double>& mixture);

// (levels, columns), in scratch memory
View<double> quantiles(const Mixture<double>& mixture, std::span<const double> levels);

// (i + 1/2) / count
std::vector<double> midpoints(Index count);

// The quantiles of N(0, 1) at the midpoints, scaled to unit variance.
std::vector<double> normal_strata(Index count);

}  // namespace askance
