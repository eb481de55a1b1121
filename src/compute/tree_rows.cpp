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
void execute(const CutGains<T>& given) {
  const CutGains<T> op = given;
  const auto explained = [&](Vec<T> a, Vec<T> b, Vec<T> c, Vec<T> weight) HWY_ATTR {
    return hn::MulAdd(a, a, hn::MulAdd(b, b, c * c)) / (weight + splat<T>(op.ridge));
  };
  const Vec<T> all_a = splat<T>(op.total[0]);
  const Vec<T> all_b = splat<T>(op.total[1]);
  const Vec<T> all_c = splat<T>(op.total[2]);
  const Vec<T> weight = splat<T>(op.total[3]);
  const Vec<T> uncut = explained(all_a, all_b, all_c, weight);
  for (const auto at : Sweep<T>(op.gains.cols)) {
    Vec<T> a, b, c, left;
    hn::LoadInterleaved4(Tag<T>(), op.candidates + 4 * at.first, a, b, c, left);
    const Vec<T> cut =
        explained(a, b, c, left) + explained(all_a - a, all_b - b, all_c - c, weight - left);
    const auto allowed = hn::And(cut > uncut, hn::Min(left, weight - left) >= splat<T>(op.min_weight));
    at.add(op.gains[0], hn::IfThenElseZero(allowed, cut - uncut));
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(CutGains);
}  // namespace askance
#endif
