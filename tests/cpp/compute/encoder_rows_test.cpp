#include "compute/encoder_rows.h"

#include "window.h"

namespace askance {
namespace {

// Even features are constant at one half; odd ones have every part of a warp.
OPERATION_TEST(WarpRows) {
  const Window<T> drawn(rows, Warp::kSize, 0.1, 1), out(rows, cols), changes(1, cols);
  const Window<T> k(rows, Warp::kSize, [&](Index f, Index i) {
    if (f % 2 == 0 && i <= Warp::kHigh) return 0.5;
    return i == Warp::kLow ? -drawn(f, i) : drawn(f, i);
  });
  const Window<T> in(rows, cols, [](Index f, Index c) { return 0.25 * ((f + c) % 13 - 6); });
  WarpRows<T>{out, changes[0], in, k}.run();
  out.expect([&](Index f, Index c) {
    const double x = std::clamp(in(f, c), k(f, Warp::kLow), k(f, Warp::kHigh));
    const double ramps = sum_over(Warp::kRamps, [&](Index i) {
      return k(f, Warp::kHeights + i) *
             std::clamp((x - k(f, Warp::kStarts + i)) * k(f, Warp::kSteepnesses + i), 0.0, 1.0);
    });
    return k(f, Warp::kShift) + k(f, Warp::kLinear) * x + k(f, Warp::kSlope) * (in(f, c) - x) +
           k(f, Warp::kCurved) * std::asinh((x - k(f, Warp::kOrigin)) * k(f, Warp::kGain)) + ramps;
  });
  changes.expect([&](Index, Index c) {
    return changes(0, c) + sum_over(rows, [&](Index f) { return f % 2 == 0 && in(f, c) != 0.5; });
  });
}

double least_of(const Formula& distance, Index rows, Index c) {
  double least = INFINITY;
  for (Index m = 0; m < rows; ++m) least = std::min(least, distance(m, c));
  return least;
}

OPERATION_TEST(SquaredDistances) {
  const Window<T> values(rows, cols), least(1, cols), z(1, rows, 1, 3), x(1, cols, 1, 3);
  const auto distance = [&](Index m, Index c) {
    return std::max(z(0, m) + x(0, c) - 2 * values(m, c), 0.0);
  };
  SquaredDistances<T>{values, least[0], z[0], x[0]}.run();
  values.expect(distance);
  least.expect([&](Index, Index c) { return least_of(distance, rows, c); });
}

OPERATION_TEST(ShiftedKernelAndNeighbourWeights) {
  const Window<T> kernel(rows, cols, 0, 5), weights(rows, cols, std::cref(kernel));
  const Window<T> counts(1, rows, 1, 9), levels(1, rows), local(1, cols);
  const Window<T> least(1, cols,
                        [&](Index, Index c) { return least_of(std::cref(kernel), rows, c); });
  const auto weight = [&](Index m, Index c) {
    const auto raw = [&](Index i) { return counts(0, i) / std::pow(kernel(i, c) + 0.02, 4); };
    return raw(m) / sum_over(rows, raw);
  };
  ShiftedKernel<T>{kernel, local[0], least[0], counts[0], levels[0]}.run();
  NeighbourWeights<T>{weights, counts[0]}.run();
  kernel.expect([&](Index m, Index c) { return std::exp((least(0, c) - kernel(m, c)) / 2); });
  weights.expect(weight);
  local.expect([&](Index, Index c) {
    return sum_over(rows, [&](Index m) { return weight(m, c) * levels(0, m); });
  });
}

}  // namespace
}  // namespace askance
