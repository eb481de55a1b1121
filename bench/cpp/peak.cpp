#include "peak.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peak.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const Spin<T>& op) {
  constexpr int kChains = 12;
  constexpr Index kRounds = 5'000'000;
  const Vec<T> factor = splat<T>(*op.sink);
  Vec<T> sums[kChains];
#pragma GCC unroll 12
  for (int c = 0; c < kChains; ++c) sums[c] = splat<T>(c);
  for (Index round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
#pragma GCC unroll 12
  for (const auto& sum : sums) *op.sink += total(sum);
  *op.operations = 2.0 * kChains * kRounds * kLanes<T>;
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(Spin);
}  // namespace askance
#endif
