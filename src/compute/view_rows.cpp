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

template <class T>
void execute(const LogDistances<T>& op) {
  const auto [out, rows, query, caps] = op;
  // This many factors cannot overflow a float, so one logarithm serves them all.
  constexpr Index kFactors = 12;
  for (const auto at : Sweep<T>(rows.cols)) {
    Vec<T> sum = splat<T>(0);
    for (Index first = 0; first < rows.rows; first += kFactors) {
      Vec<T> product = splat<T>(1);
      for (Index v = first; v < std::min(first + kFactors, rows.rows); ++v) {
        const Vec<T> distance =
            hn::Min(hn::Abs(at.load(rows[v]) - splat<T>(query[v])), splat<T>(caps[v]));
        product = hn::MulAdd(product, distance, product);
      }
      sum = sum + log(product);
    }
    at.store(out, sum);
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(CellSurprisal);
ASKANCE_OPERATION(LogDistances);
}  // namespace askance
#endif
