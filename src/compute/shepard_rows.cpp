#include "compute/shepard_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/shepard_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const ShepardSums<T>& op) {
  const auto [totals, sums, similarities, values, top] = op;
  for (Index r = 0; r < similarities.rows; ++r) {
    Vec<T> weights = splat<T>(0);
    Vec<T> weighted = splat<T>(0);
    for (const auto at : Sweep<T>(similarities.cols)) {
      const Vec<T> distance = splat<T>(top) - at.load(similarities[r]);
      const Vec<T> square = distance * distance;
      const Vec<T> weight = splat<T>(1) / (square * square);
      weights = weights + at.trim(weight);
      weighted = weighted + at.trim(weight * at.load(values));
    }
    totals[r] += total(weights);
    sums[r] += total(weighted);
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(ShepardSums);
}  // namespace askance
#endif
