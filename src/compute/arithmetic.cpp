#include "compute/arithmetic.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/arithmetic.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const Combine<T>& op) {
  const auto [out, in, scale, keep] = op;
  for (Index r = 0; r < out.rows; ++r) {
    for (const auto at : Sweep<T>(out.cols)) {
      const Vec<T> kept = keep == 0 ? splat<T>(0) : splat<T>(keep) * at.load(out[r]);
      at.store(out[r], hn::MulAdd(splat<T>(scale), at.load(in[r]), kept));
    }
  }
}

template <class T>
void execute(const Hadamard<T>& op) {
  const auto [out, a, b, scale, accumulate] = op;
  for (Index r = 0; r < out.rows; ++r) {
    for (const auto at : Sweep<T>(out.cols)) {
      at.put(out[r], splat<T>(scale) * at.load(a[r]) * at.load(b[r]), accumulate);
    }
  }
}

template <class T>
void execute(const AffineRows<T>& op) {
  const auto [out, in, scales, shifts, accumulate] = op;
  for (Index r = 0; r < out.rows; ++r) {
    const Vec<T> scale = splat<T>(scales != nullptr ? scales[r] : 1);
    const Vec<T> shift = splat<T>(shifts != nullptr ? shifts[r] : 0);
    for (const auto at : Sweep<T>(out.cols)) {
      at.put(out[r], hn::MulAdd(scale, at.load(in[r]), shift), accumulate);
    }
  }
}

template <class T>
HWY_INLINE Vec<T> add_term(Sweep<T> at, In<T> a, In<T> b, Index r, Vec<T> sum) {
  return b ? hn::MulAdd(at.load(a[r]), at.load(b[r]), sum) : at.load(a[r]) + sum;
}

template <class T>
void execute(const ColumnDots<T>& op) {
  const auto [out, a, b, scale, accumulate] = op;
  for (const auto at : Sweep<T>(a.cols)) {
    // Four chains hide the latency of the addition.
    Vec<T> sums[4] = {splat<T>(0), splat<T>(0), splat<T>(0), splat<T>(0)};
    Index r = 0;
    for (; r + 4 <= a.rows; r += 4) {
      for (int i = 0; i < 4; ++i) sums[i] = add_term(at, a, b, r + i, sums[i]);
    }
    for (; r < a.rows; ++r) sums[0] = add_term(at, a, b, r, sums[0]);
    at.put(out, splat<T>(scale) * ((sums[0] + sums[1]) + (sums[2] + sums[3])), accumulate);
  }
}

template <class T>
void execute(const AddRowDots<T>& op) {
  const auto [out, a, b, scale] = op;
  const Index bulk = a.cols / (4 * kLanes<T>)*(4 * kLanes<T>);
  for (Index r = 0; r < a.rows; ++r) {
    Vec<T> sums[4] = {splat<T>(0), splat<T>(0), splat<T>(0), splat<T>(0)};
    for (Index c = 0; c < bulk; c += 4 * kLanes<T>) {
      for (int i = 0; i < 4; ++i)
        sums[i] = add_term(Sweep<T>(bulk, c + i * kLanes<T>), a, b, r, sums[i]);
    }
    for (const auto at : Sweep<T>(a.cols, bulk))
      sums[0] = sums[0] + at.trim(add_term(at, a, b, r, splat<T>(0)));
    out[r] += scale * total((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
}

template <class T>
void execute(const WeighColumns<T>& op) {
  const auto [weighted, twice, dots, in, weights, scale] = op;
  for (Index r = 0; r < in.rows; ++r) {
    Vec<T> sum = splat<T>(0);
    for (const auto at : Sweep<T>(in.cols)) {
      const Vec<T> value = at.load(in[r]);
      const Vec<T> product = value * at.load(weights);
      at.store(weighted[r], product);
      at.add(twice[r], product + product);
      sum = sum + at.trim(product * value);
    }
    dots[r] += scale * total(sum);
  }
}

template <class T>
void execute(const Apply<T>& op) {
  const auto [out, in, function] = op;
  for (Index r = 0; r < out.rows; ++r) {
    for (const auto at : Sweep<T>(out.cols)) {
      const Vec<T> x = at.load(in[r]);
      switch (function) {
        case Function::kExp: at.store(out[r], exp(x)); break;
        case Function::kLog: at.store(out[r], log(x)); break;
        case Function::kAsinh: at.store(out[r], asinh(x)); break;
        case Function::kCos: at.store(out[r], hn::Cos(Tag<T>(), x)); break;
        case Function::kSigmoid: at.store(out[r], sigmoid(x)); break;
      }
    }
  }
}

template <class T>
void execute(const SoftmaxColumns<T>& op) {
  const auto [values, log_sum] = op;
  for (const auto at : Sweep<T>(values.cols)) {
    Vec<T> most = at.load(values[0]);
    for (Index r = 1; r < values.rows; ++r) most = hn::Max(most, at.load(values[r]));
    Vec<T> sum = splat<T>(0);
    for (Index r = 0; r < values.rows; ++r) {
      const Vec<T> share = exp(at.load(values[r]) - most);
      at.store(values[r], share);
      sum = sum + share;
    }
    const Vec<T> inverse = splat<T>(1) / sum;
    for (Index r = 0; r < values.rows; ++r) at.store(values[r], at.load(values[r]) * inverse);
    if (log_sum != nullptr) at.store(log_sum, most + log(sum));
  }
}

template <class T>
void execute(const ColumnMinima<T>& op) {
  const auto [least, position, values, offsets] = op;
  for (const auto at : Sweep<T>(values.cols)) {
    Vec<T> best = at.load(values[0]) + splat<T>(offsets[0]);
    Vec<T> where = splat<T>(0);
    Vec<T> row = splat<T>(0);
    for (Index r = 1; r < values.rows; ++r) {
      const Vec<T> value = at.load(values[r]) + splat<T>(offsets[r]);
      row = row + splat<T>(1);
      where = hn::IfThenElse(value < best, row, where);
      best = hn::Min(value, best);
    }
    at.store(least, best);
    at.store(position, where);
  }
}

template <class T>
void execute(const RowEnds<T>& op) {
  const auto [ends, in] = op;
  for (Index r = 0; r < in.rows; ++r) {
    const Vec<T> first = splat<T>(in[r][0]);
    Vec<T> low = first;
    Vec<T> high = first;
    for (const auto at : Sweep<T>(in.cols)) {
      const Vec<T> value =
          at.whole() ? at.load(in[r]) : hn::IfThenElse(at.live(), at.load(in[r]), first);
      low = hn::Min(low, value);
      high = hn::Max(high, value);
    }
    ends[r][0] = hn::GetLane(hn::MinOfLanes(Tag<T>(), low));
    ends[r][1] = hn::GetLane(hn::MaxOfLanes(Tag<T>(), high));
  }
}

template <class T>
void execute(const KeepNearer<T>& op) {
  const auto [distances, points, centre] = op;
  const ScratchScope scope;
  const View<T> sums = scratch_zeros<T>(1, points.cols);
  for (Index r = 0; r < points.rows; ++r) {
    const Vec<T> coordinate = splat<T>(centre[r]);
    for (const auto at : Sweep<T>(points.cols)) {
      const Vec<T> gap = at.load(points[r]) - coordinate;
      at.store(sums[0], hn::MulAdd(gap, gap, at.load(sums[0])));
    }
  }
  for (const auto at : Sweep<T>(points.cols))
    at.store(distances, hn::Min(at.load(distances), at.load(sums[0])));
}

// Box and Muller's transform of the two halves of a random word.
template <class T>
void execute(const FillNormal<T>& op) {
  const View<T> out = op.out;
  HWY_ALIGN T level[kLanes<T>];
  HWY_ALIGN T turn[kLanes<T>];
  for (Index r = 0; r < out.rows; ++r) {
    const Random random = op.random.fork(r);
    for (const auto at : Sweep<T>(out.cols)) {
      for (Index i = 0; i < kLanes<T>; ++i) {
        const uint64_t bits = random.bits_at(static_cast<uint64_t>(op.first + at.first + i));
        level[i] = static_cast<T>(static_cast<int32_t>(bits >> 41)) + T{0.5};
        turn[i] = static_cast<T>(static_cast<int32_t>(bits));
      }
      const Vec<T> radius =
          hn::Sqrt(splat<T>(-2) * log(hn::Load(Tag<T>(), level) * splat<T>(0x1p-23)));
      const Vec<T> angle = hn::Load(Tag<T>(), turn) * splat<T>(std::numbers::pi * 0x1p-31);
      at.store(out[r], radius * hn::Cos(Tag<T>(), angle));
    }
  }
}

template <class T>
void execute(const Narrow<T>& op) {
  const auto [out, in] = op;
  for (Index r = 0; r < out.rows; ++r) {
    for (Index c = 0; c < out.cols; ++c) out[r][c] = static_cast<T>(in[r][c]);
  }
}

template <class T>
void execute(const Widen<T>& op) {
  const auto [out, in, scale, keep] = op;
  for (Index r = 0; r < out.rows; ++r) {
    if (keep == 0) {
      for (Index c = 0; c < out.cols; ++c) out[r][c] = scale * in[r][c];
    } else {
      for (Index c = 0; c < out.cols; ++c) out[r][c] = scale * in[r][c] + keep * out[r][c];
    }
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(Combine);
ASKANCE_OPERATION(Hadamard);
ASKANCE_OPERATION(AffineRows);
ASKANCE_OPERATION(ColumnDots);
ASKANCE_OPERATION(AddRowDots);
ASKANCE_OPERATION(WeighColumns);
ASKANCE_OPERATION(Apply);
ASKANCE_OPERATION(SoftmaxColumns);
ASKANCE_OPERATION(ColumnMinima);
ASKANCE_OPERATION(RowEnds);
ASKANCE_OPERATION(KeepNearer);
ASKANCE_OPERATION(FillNormal);
ASKANCE_OPERATION(Narrow);
ASKANCE_OPERATION(Widen);
}  // namespace askance
#endif
