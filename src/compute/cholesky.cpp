#include "compute/cholesky.h"

#include <cmath>

#include "compute/product.h"
#include "compute/scratch.h"

// Elimination turns [G | I] into [L' | L^-1], one band of rows at a time. A band needs only the
// bands above it, so nearly all of the work is in products.
namespace askance {
namespace {

constexpr Index kSmallBand = 12;
constexpr Index kLargeBand = 96;
constexpr Index kFitsInCache = 3 * kLargeBand;

// Subtracts multiples of unscaled rows, so that square roots stay off the chain of dependencies.
bool invert_small(View<double> inverse, In<double> g) {
  const Index size = g.rows;
  double upper[kSmallBand][kSmallBand] = {};
  double unit[kSmallBand][kSmallBand] = {};
  for (Index i = 0; i < size; ++i) {
    std::copy(g[i] + i, g[i] + size, upper[i] + i);
    unit[i][i] = 1;
  }
  for (Index j = 0; j < size; ++j) {
    if (!(upper[j][j] > 0) || !std::isfinite(upper[j][j])) return false;
    const double reciprocal = 1 / upper[j][j];
    for (Index i = j + 1; i < size; ++i) {
      const double multiple = upper[j][i] * reciprocal;
#pragma GCC unroll 12
      for (Index c = 0; c < kSmallBand; ++c) {
        upper[i][c] -= multiple * upper[j][c];
        unit[i][c] -= multiple * unit[j][c];
      }
    }
    const double scale = std::sqrt(reciprocal);
    for (Index c = 0; c < size; ++c) inverse[j][c] = scale * unit[j][c];
  }
  return true;
}

}  // namespace

bool invert_cholesky(View<double> inverse, View<double> symmetric) {
  const Index size = symmetric.rows;
  if (size <= kSmallBand) return invert_small(inverse, symmetric);
  const Index band = size > kFitsInCache ? kLargeBand : kSmallBand;
  for (Index done = 0; done < size; done += band) {
    const ScratchScope scope;
    const Index rows = std::min(band, size - done);
    const Index rest = size - done - rows;
    const auto above = transposed(symmetric.top(done).col_range(done, rows));
    const View<double> g = symmetric.row_range(done, rows).col_range(done, rows + rest);
    const View<double> out = inverse.row_range(done, rows);
    const View<double> pivot = out.col_range(done, rows);

    add_product(g, above, symmetric.top(done).col_range(done, rows + rest), -1);
    if (!invert_cholesky(pivot, g.left(rows))) return false;
    multiply(g.col_range(rows, rest), lower(pivot), scratch_copy(g.col_range(rows, rest)));

    const View<double> eliminated = scratch<double>(rows, done);
    multiply(eliminated, above, lower(inverse.top(done).left(done)), -1);
    multiply(out.left(done), lower(pivot), eliminated);
    fill(out.col_range(done + rows, rest), 0);
  }
  return true;
}

double log_determinant(In<double> inverse) {
  double sum = 0;
  for (Index i = 0; i < inverse.rows; ++i) sum -= 2 * std::log(inverse[i][i]);
  return sum;
}

}  // namespace askance
