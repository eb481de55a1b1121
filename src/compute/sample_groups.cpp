#include "compute/sample_groups.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/sample_groups.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

// Samples are taken this many at a time, with their sums or weights in registers.
constexpr int kGroup = 5;
// Every sample is read once for each of the others, so this many rows at a time stay in L1.
constexpr Index kBand = 32;

// One sample of a against kCount samples of b, from sample `first` on.
template <int kCount, class T>
HWY_INLINE void pair_dots(const AddPairDots<T>& op, Sweep<T> at, Index i, Index first) {
  if constexpr (kCount > 1) {
    if (i + 1 - first < kCount) return pair_dots<kCount - 1>(op, at, i, first);
  }
  const Index n = op.pairs.cols;
  // Even and odd rows have their own sums, to hide the latency of the addition.
  Vec<T> even[kCount];
  Vec<T> odd[kCount];
  for (int j = 0; j < kCount; ++j) even[j] = odd[j] = splat<T>(0);
  const T* a = op.a.data + i * n;
  const T* b = op.b.data + first * n;
  Index m = 0;
  for (; m + 2 <= op.a.rows; m += 2, a += 2 * op.a.stride, b += 2 * op.b.stride) {
    const Vec<T> upper = at.load(a);
    const Vec<T> lower = at.load(a + op.a.stride);
    for (int j = 0; j < kCount; ++j) {
      even[j] = hn::MulAdd(upper, at.load(b + j * n), even[j]);
      odd[j] = hn::MulAdd(lower, at.load(b + op.b.stride + j * n), odd[j]);
    }
  }
  for (int j = 0; j < kCount; ++j) {
    if (m < op.a.rows) even[j] = hn::MulAdd(at.load(a), at.load(b + j * n), even[j]);
    at.add(op.pairs[pair_index(i, first + j)], even[j] + odd[j]);
  }
}

template <class T>
void execute(const AddPairDots<T>& whole) {
  AddPairDots<T> op = whole;
  for (Index top = 0; top < whole.a.rows; top += kBand) {
    op.a = whole.a.row_range(top, std::min(kBand, whole.a.rows - top));
    op.b = whole.b.row_range(top, op.a.rows);
    for (const auto at : Sweep<T>(op.pairs.cols)) {
      for (Index i = 0; i < op.samples; ++i) {
        for (Index first = 0; first <= i; first += kGroup) pair_dots<kGroup>(op, at, i, first);
      }
    }
  }
}

template <int kCount, class T>
HWY_INLINE void mix_group(const MixSamples<T>& op, Sweep<T> at, Index i, Index first) {
  if constexpr (kCount > 1) {
    if (op.samples - first < kCount) return mix_group<kCount - 1>(op, at, i, first);
  }
  const Index n = op.weights.cols;
  const In<T> in = op.in.col_range(first * n, n);
  const View<T> out = op.out.col_range(i * n, n);
  const bool accumulate = op.accumulate || first > 0;
  Vec<T> weights[kCount];
#pragma GCC unroll 5
  for (int j = 0; j < kCount; ++j) {
    weights[j] = splat<T>(op.scale) * at.load(op.weights[pair_index(i, first + j)]);
  }
  for (Index m = 0; m < in.rows; ++m) {
    Vec<T> sum = accumulate ? at.load(out[m]) : splat<T>(0);
#pragma GCC unroll 5
    for (int j = 0; j < kCount; ++j) sum = hn::MulAdd(weights[j], at.load(in[m] + j * n), sum);
    at.store(out[m], sum);
  }
}

template <class T>
void execute(const MixSamples<T>& whole) {
  MixSamples<T> op = whole;
  for (Index top = 0; top < whole.in.rows; top += kBand) {
    op.in = whole.in.row_range(top, std::min(kBand, whole.in.rows - top));
    op.out = whole.out.row_range(top, op.in.rows);
    for (Index i = 0; i < op.samples; ++i) {
      for (const auto at : Sweep<T>(op.weights.cols)) {
        for (Index first = 0; first < op.samples; first += kGroup)
          mix_group<kGroup>(op, at, i, first);
      }
    }
  }
}

template <class T>
void execute(const PairDistances<T>& op) {
  const auto [pairs, x, samples, scale] = op;
  const Index n = pairs.cols;
  for (const auto at : Sweep<T>(n)) {
    for (Index i = 0; i < samples; ++i) {
      at.store(pairs[pair_index(i, i)], splat<T>(0));
      for (Index j = 0; j < i; ++j) {
        Vec<T> squared = splat<T>(0);
        for (Index f = 0; f < x.rows; ++f) {
          const Vec<T> gap = at.load(x[f] + i * n) - at.load(x[f] + j * n);
          squared = hn::MulAdd(gap, gap, squared);
        }
        at.store(pairs[pair_index(i, j)], splat<T>(scale) * squared);
      }
    }
  }
}

template <class T>
void execute(const PairKernelAdjoint<T>& op) {
  const auto [d_x, weighted, x, samples] = op;
  const Index n = weighted.cols;
  for (Index f = 0; f < x.rows; ++f) {
    for (Index i = 0; i < samples; ++i) {
      for (const auto at : Sweep<T>(n)) {
        Vec<T> sum = splat<T>(0);
        for (Index j = 0; j < samples; ++j) {
          const Vec<T> gap = at.load(x[f] + j * n) - at.load(x[f] + i * n);
          sum = hn::MulAdd(at.load(weighted[pair_index(i, j)]), gap, sum);
        }
        at.add(d_x[f] + i * n, sum + sum);
      }
    }
  }
}

template <class T>
void execute(const CorrelatedDraw<T>& op) {
  const auto [draw, l, noise, samples, jitter] = op;
  const Index n = l.cols;
  for (const auto at : Sweep<T>(n)) {
    for (Index i = 0; i < samples; ++i) {
      Vec<T> sum = splat<T>(0);
      for (Index j = 0; j <= i; ++j) {
        Vec<T> entry = at.load(l[pair_index(i, j)]);
        for (Index k = 0; k < j; ++k) {
          entry = hn::NegMulAdd(at.load(l[pair_index(i, k)]), at.load(l[pair_index(j, k)]), entry);
        }
        entry = j < i ? entry / at.load(l[pair_index(j, j)])
                      : hn::Sqrt(hn::Max(splat<T>(0), entry) + splat<T>(jitter));
        at.store(l[pair_index(i, j)], entry);
        sum = hn::MulAdd(entry, at.load(noise + j * n), sum);
      }
      at.add(draw + i * n, sum);
    }
  }
}

// The loops above in reverse. `d` holds the adjoint of L until each entry is passed.
template <class T>
void execute(const CorrelatedDrawAdjoint<T>& op) {
  const auto [d, d_draw, l, noise, samples, jitter] = op;
  const Index n = l.cols;
  const Vec<T> clamped = hn::Sqrt(splat<T>(jitter));
  for (const auto at : Sweep<T>(n)) {
    for (Index i = 0; i < samples; ++i) {
      for (Index j = 0; j <= i; ++j) {
        at.store(d[pair_index(i, j)], at.load(d_draw + i * n) * at.load(noise + j * n));
      }
    }
    for (Index i = samples - 1; i >= 0; --i) {
      for (Index j = i; j >= 0; --j) {
        const Vec<T> pivot = at.load(l[pair_index(j, j)]);
        Vec<T> d_entry = at.load(d[pair_index(i, j)]) / pivot;
        if (j == i) {
          d_entry = hn::IfThenElseZero(pivot > clamped, splat<T>(0.5) * d_entry);
        } else {
          at.add(d[pair_index(j, j)], hn::Neg(d_entry * at.load(l[pair_index(i, j)])));
        }
        for (Index k = 0; k < j; ++k) {
          at.add(d[pair_index(i, k)], hn::Neg(d_entry * at.load(l[pair_index(j, k)])));
          at.add(d[pair_index(j, k)], hn::Neg(d_entry * at.load(l[pair_index(i, k)])));
        }
        at.store(d[pair_index(i, j)], j == i ? d_entry : splat<T>(0.5) * d_entry);
      }
    }
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(AddPairDots);
ASKANCE_OPERATION(MixSamples);
ASKANCE_OPERATION(PairDistances);
ASKANCE_OPERATION(PairKernelAdjoint);
ASKANCE_OPERATION(CorrelatedDraw);
ASKANCE_OPERATION(CorrelatedDrawAdjoint);
}  // namespace askance
#endif
