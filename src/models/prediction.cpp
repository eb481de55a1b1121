#include "models/prediction.h"

#include <cmath>

#include "compute/arithmetic.h"
#include "compute/product.h"

namespace askance {

View<double> moments(const Mixture<double>& mixture) {
  const View<double> out = scratch<double>(2, mixture.cols());
  const ScratchScope scope;
  ColumnDots<double>{out[0], mixture.weights, mixture.means}.run();
  const View<double> squares = scratch_copy(mixture.means);
  add(squares, out.repeated(squares.rows), -1);
  Hadamard<double>{squares, squares, squares}.run();
  add(squares, mixture.variances);
  ColumnDots<double>{out[1], mixture.weights, squares}.run();
  return out;
}

void normalise_weights(const Mixture<double>& mixture) {
  const ScratchScope scope;
  const View<double> sums = scratch<double>(1, mixture.cols());
  ColumnDots<double>{sums[0], mixture.weights}.run();
  for (double& sum : sums.span()) sum = 1 / sum;
  Hadamard<double>{mixture.weights, mixture.weights, sums.repeated(mixture.components())}.run();
}

View<double> quantiles(const Mixture<double>& mixture, std::span<const double> levels) {
  const View<double> out = scratch<double>(std::ssize(levels), mixture.cols());
  // The mean and a typical distance from it, which a light, broad component cannot inflate
  const View<double> both = moments(mixture);
  const View<double> reaches = scratch_like(mixture.means);
  for (Index c = 0; c < reaches.rows; ++c) {
    for (Index i = 0; i < out.cols; ++i) {
      const double gap = mixture.means[c][i] - both[0][i];
      reaches[c][i] = std::sqrt(gap * gap + mixture.variances[c][i]);
    }
  }
  ColumnDots<double>{both[1], mixture.weights, reaches}.run();
  for (Index l = 0; l < out.rows; ++l) {
    // The logistic distribution is near enough to the normal for a first guess.
    const double score = std::log(levels[l] / (1 - levels[l])) / 1.75;
    for (Index i = 0; i < out.cols; ++i) out[l][i] = both[0][i] + score * both[1][i];
    MixtureQuantile<double>{out[l], mixture, levels[l]}.run();
  }
  return out;
}

View<double> cdf_rows(const Mixture<double>& mixture, In<double> points) {
  const View<double> out = scratch_like(points);
  for (Index r = 0; r < out.rows; ++r) MixtureCdf<double>{out[r], mixture, points[r]}.run();
  return out;
}

std::vector<double> normal_strata(Index count) {
  const ScratchScope scope;
  const View<double> one = scratch_filled<double>(1, 1, 1);
  const View<double> strata = scratch<double>(1, count);
  transpose(strata, quantiles({one, scratch_zeros<double>(1, 1), one}, midpoints(count)));
  if (count > 1)
    rescale(strata, std::sqrt(static_cast<double>(count) / dot<double>(strata, strata)));
  return {strata[0], strata[0] + count};
}

std::vector<double> midpoints(Index count) {
  std::vector<double> levels(count);
  for (Index i = 0; i < count; ++i)
    levels[i] = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
  return levels;
}

}  // namespace askance
