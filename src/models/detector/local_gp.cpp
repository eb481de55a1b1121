#include "models/detector/local_gp.h"

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/encoder_rows.h"
#include "compute/product.h"
#include "compute/require.h"
#include "gp/covariance.h"

namespace askance {
namespace {

constexpr double kMinVariance = 1e-6;

}  // namespace

LocalGp::LocalGp(In<float> points, std::span<const Index> counts, double noise, double jitter)
    : shift_(1, points.cols),
      points_(points),
      table_(kRows, points.rows),
      inverse_(points.rows, points.rows) {
  const ScratchScope scope;
  const Index size = points.rows;
  ColumnDots<float>{shift_[0], points, {}, -1 / static_cast<float>(size)}.run();
  add<float>(points_, shift_.repeated(size));
  copy(table_.row(kNorms), squared_norms<float>(points_));

  const View<double> z = widened<float>(points_);
  const View<double> turned = scratch<double>(z.cols, size);
  const View<double> gram = scratch<double>(size, size);
  const View<double> inverse = scratch_like(gram);
  const auto noise_at = [&](Index m) { return noise / static_cast<double>(counts[m]) + jitter; };
  transpose(turned, z);
  covariance<double>(KernelFamily::kRbf, {gram, gram}, z, squared_norms<double>(z)[0], turned);
  for (Index m = 0; m < size; ++m) gram[m][m] = 1 + noise_at(m);
  require(invert_cholesky(inverse, gram), "the inducing points are too far apart to compare");
  Narrow<float>{inverse_, inverse}.run();

  const View<double> precisions = scratch<double>(1, size);
  ColumnDots<double>{precisions[0], inverse, inverse}.run();
  for (Index m = 0; m < size; ++m) {
    const double left_out = std::clamp(1 / precisions[0][m] - noise_at(m), kMinVariance, 0.999);
    table_[kCounts][m] = static_cast<float>(counts[m]);
    table_[kLeftOutScores][m] = static_cast<float>(std::log(-std::log1p(-left_out)));
  }
}

void LocalGp::score(float* out, View<float> z, const float* extra, float local_share) const {
  const ScratchScope scope;
  const View<float> k = scratch<float>(points_.rows, z.cols);
  const View<float> whitened = scratch_like(k);
  const View<float> least = scratch<float>(1, z.cols);
  const View<float> local = scratch_like(least);
  const View<float> sums = scratch_like(least);
  AffineRows<float>{z, z, nullptr, shift_[0]}.run();
  ColumnDots<float>{sums[0], z, z}.run();
  multiply<float>(k, points_, z);
  SquaredDistances<float>{k, least[0], table_[kNorms], sums[0]}.run();
  ShiftedKernel<float>{k, local[0], least[0], table_[kCounts], table_[kLeftOutScores]}.run();
  multiply(whitened, lower(inverse_), k);
  ColumnDots<float>{sums[0], whitened, whitened}.run();
  Apply<float>{sums, sums, Function::kLog}.run();
  for (Index i = 0; i < z.cols; ++i)
    sums[0][i] = std::max(least[0][i] + extra[i] - sums[0][i], float{kMinVariance});
  Apply<float>{sums, sums, Function::kLog}.run();
  for (Index i = 0; i < z.cols; ++i) out[i] = sums[0][i] - local_share * local[0][i];
}

}  // namespace askance
