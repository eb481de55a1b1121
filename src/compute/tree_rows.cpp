#include "compute/tree_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/tree_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const BestCut<T>& given) {
  const BestCut<T> op = given;
  const Tag<T> tag;
  const auto squares = [](Vec<T> a, Vec<T> b, Vec<T> c)
                           HWY_ATTR { return hn::MulAdd(a, a, hn::MulAdd(b, b, c * c)); };
  Vec<T> highest = splat<T>(0);
  Vec<T> chosen = splat<T>(0);
  Vec<T> position = hn::Iota(tag, 0);
  for (Index i = 0; i < op.count; i += kLanes<T>) {
    Vec<T> a, b, c, left;
    hn::LoadInterleaved4(tag, op.candidates + 4 * i, a, b, c, left);
    const Vec<T> right = splat<T>(op.total[3]) - left;
    const Vec<T> score =
        squares(a, b, c) / (left + splat<T>(op.ridge)) +
        squares(splat<T>(op.total[0]) - a, splat<T>(op.total[1]) - b, splat<T>(op.total[2]) - c) /
            (right + splat<T>(op.ridge));
    const auto better = hn::And(score > highest, hn::Min(left, right) >= splat<T>(op.min_weight));
    highest = hn::IfThenElse(better, score, highest);
    chosen = hn::IfThenElse(better, position, chosen);
    position = position + splat<T>(kLanes<T>);
  }
  const Vec<T> best = hn::MaxOfLanes(tag, highest);
  op.best[0] = hn::GetLane(best);
  op.best[1] = hn::GetLane(hn::MinOfLanes(tag, hn::IfThenElse(highest == best, chosen, position)));
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(BestCut);
}  // namespace askance
#endif
