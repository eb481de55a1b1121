#include "compute/encoder_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/encoder_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class V>
HWY_INLINE V clamp(V x, double low, double high) {
  return hn::Min(like(x, high), hn::Max(like(x, low), x));
}

template <class T>
void execute(const WarpRows<T>& op) {
  const auto [out, changes, in, coefficients] = op;
  constexpr double kFurthest = 1e12;
  for (Index f = 0; f < in.rows; ++f) {
    T c[Warp::kSize];
    std::copy_n(coefficients[f], Warp::kSize, c);
    for (const auto at : Sweep<T>(in.cols)) {
      const Vec<T> x = at.load(in[f]);
      const Vec<T> inside = hn::Min(splat<T>(c[Warp::kHigh]), hn::Max(splat<T>(c[Warp::kLow]), x));
      Vec<T> z = clamp(splat<T>(c[Warp::kSlope]) * (x - inside), -kFurthest, kFurthest) +
                 hn::MulAdd(splat<T>(c[Warp::kLinear]), inside, splat<T>(c[Warp::kShift]));
      if (c[Warp::kCurved] != 0) {
        const Vec<T> bent = asinh((inside - splat<T>(c[Warp::kOrigin])) * splat<T>(c[Warp::kGain]));
        z = hn::MulAdd(splat<T>(c[Warp::kCurved]), bent, z);
      }
      for (Index k = 0; k < Warp::kRamps && c[Warp::kHeights + k] != 0; ++k) {
        const Vec<T> share =
            (inside - splat<T>(c[Warp::kStarts + k])) * splat<T>(c[Warp::kSteepnesses + k]);
        z = hn::MulAdd(splat<T>(c[Warp::kHeights + k]), clamp(share, 0, 1), z);
      }
      if (changes != nullptr && c[Warp::kLow] == c[Warp::kHigh]) {
        // A filled gap is a mean of equal values, which rounding can move a little.
        const auto changed = hn::Abs(x - inside) > splat<T>(1e-5) * hn::Abs(inside);
        at.add(changes, hn::IfThenElseZero(changed, splat<T>(1)));
      }
      at.store(out[f], z);
    }
  }
}

template <class T>
void execute(const SquaredDistances<T>& op) {
  const auto [values, least, z_norms, x_norms] = op;
  for (const auto at : Sweep<T>(values.cols)) {
    const Vec<T> x_norm = at.load(x_norms);
    Vec<T> best = splat<T>(hwy::HighestValue<T>());
    for (Index m = 0; m < values.rows; ++m) {
      const Vec<T> raw =
          hn::MulAdd(splat<T>(-2), at.load(values[m]), x_norm + splat<T>(z_norms[m]));
      const Vec<T> squared = hn::Max(splat<T>(0), raw);
      at.store(values[m], squared);
      best = hn::Min(best, squared);
    }
    at.store(least, best);
  }
}

template <class V>
HWY_INLINE V closeness(V least, V distance) {
  const V ratio = (least + like(least, 0.02)) / (distance + like(least, 0.02));
  return (ratio * ratio) * (ratio * ratio);
}

template <class T>
void execute(const ShiftedKernel<T>& op) {
  const auto [values, local, least, counts, levels] = op;
  for (const auto at : Sweep<T>(values.cols)) {
    const Vec<T> nearest = at.load(least);
    Vec<T> mass = splat<T>(0);
    Vec<T> sum = splat<T>(0);
    for (Index m = 0; m < values.rows; ++m) {
      const Vec<T> distance = at.load(values[m]);
      const Vec<T> weight = splat<T>(counts[m]) * closeness(nearest, distance);
      mass = mass + weight;
      sum = hn::MulAdd(weight, splat<T>(levels[m]), sum);
    }
    // Two short loops overlap their rounds better than one long one.
    for (Index m = 0; m < values.rows; ++m)
      at.store(values[m], exp(splat<T>(0.5) * (nearest - at.load(values[m]))));
    at.store(local, sum / mass);
  }
}

template <class T>
void execute(const NeighbourWeights<T>& op) {
  const auto [values, counts] = op;
  const Vec<T> zero = splat<T>(0);
  for (const auto at : Sweep<T>(values.cols)) {
    Vec<T> nearest = at.load(values[0]);
    for (Index m = 1; m < values.rows; ++m) nearest = hn::Min(nearest, at.load(values[m]));
    nearest = hn::Max(zero, nearest);
    Vec<T> mass = zero;
    for (Index m = 0; m < values.rows; ++m) {
      const Vec<T> weight =
          splat<T>(counts[m]) * closeness(nearest, hn::Max(zero, at.load(values[m])));
      at.store(values[m], weight);
      mass = mass + weight;
    }
    const Vec<T> inverse = splat<T>(1) / mass;
    for (Index m = 0; m < values.rows; ++m) at.store(values[m], at.load(values[m]) * inverse);
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(WarpRows);
ASKANCE_OPERATION(SquaredDistances);
ASKANCE_OPERATION(ShiftedKernel);
ASKANCE_OPERATION(NeighbourWeights);
}  // namespace askance
#endif
