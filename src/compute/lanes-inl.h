// The vector type and the scalar functions that operations are written in. Highway includes this
// once for each instruction set, hence the toggling guard.
#if defined(ASKANCE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASKANCE_LANES_INL_H
#undef ASKANCE_LANES_INL_H
#else
#define ASKANCE_LANES_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <numbers>

#include "compute/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
inline constexpr Index kLanes = hn::MaxLanes(Tag<T>());

inline constexpr double kLogTwoPi = 1.8378770664093453;

template <class T, class Scalar>
HWY_INLINE Vec<T> splat(Scalar value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}

// A constant of the same type as a vector.
template <class V>
HWY_INLINE V like(V /*model*/, double value) {
  return splat<hn::TFromV<V>>(value);
}

// One vector's worth of a row, and the iterator of `for (const auto at : Sweep<T>(cols))`.
template <class T>
struct Sweep {
  Index cols;
  Index first;

  HWY_INLINE explicit Sweep(Index cols, Index first = 0) : cols(cols), first(first) {}

  HWY_INLINE bool whole() const { return first + kLanes<T> <= cols; }
  HWY_INLINE auto live() const { return hn::FirstN(Tag<T>(), static_cast<size_t>(cols - first)); }
  // Lanes past the end hold anything at all.
  HWY_INLINE Vec<T> load(const T* row) const { return hn::LoadU(Tag<T>(), row + first); }
  // Zeroes those lanes, before a sum across lanes.
  HWY_INLINE Vec<T> trim(Vec<T> value) const {
    return whole() ? value : hn::IfThenElseZero(live(), value);
  }
  HWY_INLINE void store(T* row, Vec<T> value) const {
    if (HWY_LIKELY(whole())) {
      hn::StoreU(value, Tag<T>(), row + first);
    } else {
      store_tail(row + first, value, cols - first);
    }
  }
  HWY_INLINE void add(T* row, Vec<T> value) const { store(row, load(row) + value); }
  HWY_INLINE void put(T* row, Vec<T> value, bool accumulate) const {
    store(row, accumulate ? load(row) + value : value);
  }

  HWY_INLINE Sweep begin() const { return *this; }
  HWY_INLINE Index end() const { return cols; }
  HWY_INLINE Sweep operator*() const { return *this; }
  HWY_INLINE void operator++() { first += kLanes<T>; }
  HWY_INLINE bool operator!=(Index last) const { return first < last; }

 private:
  HWY_INLINE static void store_tail(T* out, Vec<T> value, Index count) {
#if HWY_MEM_OPS_MIGHT_FAULT && HWY_TARGET != HWY_AVX2
    HWY_ALIGN T lanes[kLanes<T>];
    hn::Store(value, Tag<T>(), lanes);
    for (Index i = 0; i < count && i < kLanes<T>; ++i) out[i] = lanes[i];
#else
    hn::BlendedStore(value, hn::FirstN(Tag<T>(), static_cast<size_t>(count)), Tag<T>(), out);
#endif
  }
};

template <class V>
HWY_INLINE auto total(V value) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), value));
}

// Highway's chain of dependent steps is so long that the processor cannot overlap a loop's rounds.
// In float this one is half as long, and is within 3e-7. It relies on x86's Min and Max to pass
// NaN.
template <class V>
HWY_INLINE V exp(V x) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && sizeof(hn::TFromV<V>) == 4) {
    // Adding this rounds to a whole number, and leaves a biased exponent in the low bits.
    const V rounder = like(x, 0x1.8p23 + 127);
    x = hn::Min(like(x, 89), hn::Max(like(x, -88), x));
    const V shifted = hn::MulAdd(x, like(x, std::numbers::log2e), rounder);
    const V twos = shifted - rounder;
    const V r =
        hn::MulAdd(twos, like(x, 2.12194440e-4), hn::MulAdd(twos, like(x, -0.693359375), x));
    const V square = r * r;
    const V upper = hn::MulAdd(hn::MulAdd(r, like(x, 0.00833383795), like(x, 0.0418985779)), square,
                               hn::MulAdd(r, like(x, 0.166668864), like(x, 0.499991426)));
    const auto power = hn::ShiftLeft<23>(hn::BitCast(Tag<int32_t>(), shifted));
    return hn::MulAdd(upper, square, r + like(x, 1)) * hn::BitCast(hn::DFromV<V>(), power);
  } else {
    return hn::Exp(hn::DFromV<V>(), x);
  }
}

// Highway's logarithm of NaN or infinity is finite, which would hide a diverging step.
template <class V>
HWY_INLINE V log(V x) {
  return hn::MulAdd(x, like(x, 0), hn::Log(hn::DFromV<V>(), x));
}

// Accurate in absolute terms, which is what a distance needs, and cheaper than Highway's.
template <class V>
HWY_INLINE V asinh(V x) {
  const V size = hn::Abs(x);
  return hn::CopySign(log(size + hn::Sqrt(hn::MulAdd(size, size, like(x, 1)))), x);
}

template <class V>
struct WithSlope {
  V value;
  V slope;
};

template <class V>
HWY_INLINE V sigmoid(V x) {
  return like(x, 1) / (like(x, 1) + exp(hn::Min(like(x, 80), hn::Neg(x))));
}

template <class V>
HWY_INLINE WithSlope<V> softplus(V x) {
  const V one = like(x, 1);
  const V small = exp(hn::Neg(hn::Abs(x)));
  return {hn::Max(like(x, 0), x) + hn::Log1p(hn::DFromV<V>(), small),
          hn::IfThenElse(x < like(x, 0), small, one) / (one + small)};
}

// The standard normal CDF and density. The lower tail is t p(2t - 1) times the density, with
// t = 1 / (1 + z / 3), where p is a Chebyshev fit; the relative error is below 1e-8 throughout.
template <class V>
HWY_INLINE WithSlope<V> normal_cdf(V z) {
  constexpr double kFit[][2] = {
      {1.543871526139e-05, 3.013507271647e-05}, {-0.0001360231330437, -0.0001803202468812},
      {0.0008803401597945, 0.0008427157419441}, {-0.005828760981739, -0.008738764250658},
      {0.03949078658094, 0.192189373111},       {0.4255686237669, 0.6091806007452}};
  const V one = like(z, 1);
  const V t = one / hn::MulAdd(hn::Abs(z), like(z, 1.0 / 3), one);
  const V u = t + t - one;
  const V square = u * u;
  V fit = like(z, 0);
#pragma GCC unroll 6
  for (const auto& pair : kFit)
    fit = hn::MulAdd(fit, square, hn::MulAdd(like(z, pair[0]), u, like(z, pair[1])));
  const V density = exp(hn::Max(like(z, -0.5) * z * z, like(z, -1e4)) - like(z, 0.5 * kLogTwoPi));
  const V tail = t * fit * density;
  return {hn::IfThenElse(z < like(z, 0), tail, one - tail), density};
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
