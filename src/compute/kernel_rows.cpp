#include "compute/kernel_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/kernel_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class V>
HWY_INLINE WithSlope<V> matern(KernelFamily family, V squared) {
  const V one = like(squared, 1);
  if (family == KernelFamily::kMatern12) {
    // This kernel has a cusp at zero, where the slope that leaves a point in place is zero.
    const V r = hn::Sqrt(squared);
    const V value = exp(hn::Neg(r));
    return {value, hn::IfThenElseZero(squared > like(r, 1e-10), value / r)};
  }
  if (family == KernelFamily::kMatern32) {
    const V r = hn::Sqrt(like(one, 3) * squared);
    const V decay = exp(hn::Neg(r));
    return {(one + r) * decay, like(r, 3) * decay};
  }
  const V r = hn::Sqrt(like(one, 5) * squared);
  const V decay = exp(hn::Neg(r));
  return {(one + r + like(r, 5.0 / 3) * squared) * decay, like(r, 5.0 / 3) * (one + r) * decay};
}

template <class T>
void execute(const RadialProfile<T>& op) {
  const auto [values, slopes, z_norms, x_norms, family] = op;
  for (Index m = 0; m < values.rows; ++m) {
    const Vec<T> z_norm = splat<T>(z_norms[m]);
    for (const auto at : Sweep<T>(values.cols)) {
      const Vec<T> raw = hn::MulAdd(splat<T>(-2), at.load(values[m]), z_norm + at.load(x_norms));
      const Vec<T> squared = hn::Max(splat<T>(0), raw);
      if (family == KernelFamily::kRbf) {
        at.store(values[m], exp(splat<T>(-0.5) * squared));
      } else {
        const auto [value, slope] = matern(family, squared);
        at.store(values[m], value);
        if (slopes) at.store(slopes[m], slope);
      }
    }
  }
}

template <class T>
void execute(const AdditiveKernel<T>& op) {
  const auto [values, z, x] = op;
  for (Index m = 0; m < values.rows; ++m) {
    for (const auto at : Sweep<T>(values.cols)) {
      Vec<T> sum = splat<T>(0);
      for (Index j = 0; j < z.cols; ++j) {
        const Vec<T> gap = splat<T>(z[m][j]) - at.load(x[j]);
        sum = sum + exp(splat<T>(-0.5) * gap * gap);
      }
      at.store(values[m], sum / splat<T>(z.cols));
    }
  }
}

template <class T>
void execute(const AdditiveKernelAdjoint<T>& op) {
  const auto [d_z, d_x, d_values, z, x] = op;
  const Vec<T> share = splat<T>(1) / splat<T>(z.cols);
  for (Index m = 0; m < z.rows; ++m) {
    for (Index j = 0; j < z.cols; ++j) {
      Vec<T> sum = splat<T>(0);
      for (const auto at : Sweep<T>(x.cols)) {
        const Vec<T> gap = splat<T>(z[m][j]) - at.load(x[j]);
        const Vec<T> pull = share * at.load(d_values[m]) * gap * exp(splat<T>(-0.5) * gap * gap);
        at.add(d_x[j], pull);
        sum = sum + at.trim(pull);
      }
      d_z[m][j] -= total(sum);
    }
  }
}

template <class T>
void execute(const BinShares<T>& op) {
  const auto [out, x, edges, centres] = op;
  for (Index b = 0; b < out.rows; ++b) {
    const Vec<T> steepness = splat<T>(1 / (edges[b + 1] - edges[b]));
    for (const auto at : Sweep<T>(out.cols)) {
      const Vec<T> share = (at.load(x) - splat<T>(edges[b])) * steepness;
      at.store(out[b], hn::Min(splat<T>(1), hn::Max(splat<T>(0), share)) - splat<T>(centres[b]));
    }
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(RadialProfile);
ASKANCE_OPERATION(AdditiveKernel);
ASKANCE_OPERATION(AdditiveKernelAdjoint);
ASKANCE_OPERATION(BinShares);
}  // namespace askance
#endif
