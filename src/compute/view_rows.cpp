#include "compute/view_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/view_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const CellSurprisal<T>& op) {
  const auto [out, in, tails] = op;
  const Vec<T> one = splat<T>(1);
  const T* lower = tails + CellTails::kSides;
  const T* upper = lower + CellTails::kSideSize;
  for (Index r = 0; r < in.rows; ++r) {
    for (const auto at : Sweep<T>(in.cols)) {
      const Vec<T> x = at.load(in[r]) - splat<T>(tails[CellTails::kMedian]);
      const auto below = x < splat<T>(0);
      Vec<T> side[CellTails::kSideSize];
      for (Index k = 0; k < CellTails::kSideSize; ++k)
        side[k] = hn::IfThenElse(below, splat<T>(lower[k]), splat<T>(upper[k]));
      const Vec<T> t = hn::Abs(x) * side[CellTails::kInverseKnee];
      const Vec<T> inside = hn::Min(t, one);
      const Vec<T> tail = log(hn::MulAdd(t - inside, side[CellTails::kSteepness], one));
      at.store(out[r], hn::MulAdd(tail, splat<T>(tails[CellTails::kInverseShape]),
                                  side[CellTails::kAtKnee] * inside * inside));
    }
  }
}

// A float's bits, read as a whole number, are linear in its logarithm at each power of two.
template <class V>
HWY_INLINE V rough_log(V x) {
  using T = hn::TFromV<V>;
  const hn::RebindToSigned<Tag<T>> whole;
  const auto above_one = hn::BitCast(whole, x) - hn::BitCast(whole, splat<T>(1));
  return hn::ConvertTo(Tag<T>(), above_one) *
         splat<T>(std::numbers::ln2_v<T> * std::numeric_limits<T>::epsilon());
}

// Several vectors at a time share the query's broadcasts, and hide the latency of their products.
template <int kVectors, class T>
HWY_INLINE void log_distances(const LogDistances<T>& op, Index col) {
  const auto [out, rows, query, caps] = op;
  // This many factors cannot overflow a float, so one logarithm serves them all.
  constexpr Index kFactors = 12;
  Vec<T> sums[kVectors];
  for (Vec<T>& sum : sums) sum = splat<T>(0);
  for (Index first = 0; first < rows.rows; first += kFactors) {
    Vec<T> products[kVectors];
    for (Vec<T>& product : products) product = splat<T>(1);
    for (Index v = first; v < std::min(first + kFactors, rows.rows); ++v) {
#pragma GCC unroll 4
      for (int k = 0; k < kVectors; ++k) {
        const Vec<T> cells = hn::LoadU(Tag<T>(), rows[v] + col + k * kLanes<T>);
        const Vec<T> distance = hn::Min(hn::Abs(cells - splat<T>(query[v])), splat<T>(caps[v]));
        products[k] = hn::MulAdd(products[k], distance, products[k]);
      }
    }
#pragma GCC unroll 4
    for (int k = 0; k < kVectors; ++k) sums[k] = sums[k] + rough_log(products[k]);
  }
  for (int k = 0; k < kVectors; ++k) Sweep<T>(rows.cols, col + k * kLanes<T>).store(out, sums[k]);
}

template <class T>
void execute(const LogDistances<T>& op) {
  Index col = 0;
  for (; col + 3 * kLanes<T> < op.rows.cols; col += 4 * kLanes<T>) log_distances<4>(op, col);
  for (; col + kLanes<T> < op.rows.cols; col += 2 * kLanes<T>) log_distances<2>(op, col);
  if (col < op.rows.cols) log_distances<1>(op, col);
}

// Each round finds the least value above the last one, and takes all its ties.
template <class T>
void execute(const SumOfLeast<T>& op) {
  const Vec<T> none = splat<T>(INFINITY);
  T sum = 0;
  Vec<T> last = splat<T>(-INFINITY);
  for (Index taken = 0, round = 0; taken < op.count && round < op.count; ++round) {
    Vec<T> least = none;
    for (const auto at : Sweep<T>(op.values.cols)) {
      const Vec<T> x = at.load(op.values[0]);
      least = hn::Min(
          least, hn::IfThenElse(at.whole() ? x > last : hn::And(x > last, at.live()), x, none));
    }
    last = hn::MinOfLanes(Tag<T>(), least);
    Index ties = 0;
    for (const auto at : Sweep<T>(op.values.cols)) {
      const auto equal = at.load(op.values[0]) == last;
      ties += hn::CountTrue(Tag<T>(), at.whole() ? equal : hn::And(equal, at.live()));
    }
    ties = std::min(ties, op.count - taken);
    sum += static_cast<T>(ties) * hn::GetLane(last);
    taken += ties;
  }
  *op.out = sum;
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(CellSurprisal);
ASKANCE_OPERATION(LogDistances);
ASKANCE_OPERATION(SumOfLeast);
}  // namespace askance
#endif
