#pragma once

#include <span>
#include <vector>

#include "compute/mixture_rows.h"
#include "compute/scratch.h"

namespace askance {

// A point mass is a Gaussian this narrow, which is called a spike. Being too narrow to tell from a
// point, it is part of the model format and no setting.
inline constexpr double kSpikeDeviation = 1e-4;
inline constexpr double kSpikeVariance = kSpikeDeviation * kSpikeDeviation;
// The margin allows for rounding to float.
inline bool is_spike(double variance) { return variance <= 1.001 * kSpikeVariance; }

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

  Prediction col_range(Index first, Index count) const {
    return {mixture.col_range(first, count), model_variance + first};
  }

  static Prediction in_scratch(Index components, Index cols) {
    return over(scratch<double>(storage_rows(components), cols));
  }
};

// Each column's mean and variance, as two rows in scratch memory.
View<double> moments(const Mixture<double>& mixture);

inline void copy(const Mixture<double>& out, const Mixture<double>& in) {
  copy(out.weights, in.weights);
  copy(out.means, in.means);
  copy(out.variances, in.variances);
}

// Some columns of a matrix, in scratch memory.
template <class T = double>
View<T> picked_columns(In<T> all, std::span<const Index> columns) {
  const View<T> out = scratch<T>(all.rows, std::ssize(columns));
  for (Index r = 0; r < all.rows; ++r)
    std::ranges::transform(columns, out[r], [&](Index c) { return all[r][c]; });
  return out;
}

// Makes each column's weights add up to one.
void normalise_weights(const Mixture<double>& mixture);

// (levels, columns), in scratch memory
View<double> quantiles(const Mixture<double>& mixture, std::span<const double> levels);

// The CDF at each row of `points`, in scratch memory.
View<double> cdf_rows(const Mixture<double>& mixture, In<double> points);

// (i + 1/2) / count
std::vector<double> midpoints(Index count);

// The quantiles of N(0, 1) at the midpoints, scaled to unit variance.
std::vector<double> normal_strata(Index count);

}  // namespace askance
