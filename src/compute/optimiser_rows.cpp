#include "compute/optimiser_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/optimiser_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const AdamUpdate<T>& given) {
  const AdamUpdate<T> op = given;
  for (Index r = 0; r < op.values.rows; ++r) {
    for (const auto at : Sweep<T>(op.values.cols)) {
      const Vec<T> g = splat<T>(op.gain) * at.load(op.gradient[r]);
      const Vec<T> first = hn::MulAdd(splat<T>(op.first_decay), at.load(op.first[r]) - g, g);
      const Vec<T> second = hn::MulAdd(splat<T>(op.second_decay), at.load(op.second[r]),
                                       splat<T>(1 - op.second_decay) * g * g);
      Vec<T> move = splat<T>(op.rate) * first / (hn::Sqrt(second) + splat<T>(op.epsilon));
      if (op.anchors) move = hn::MulAdd(splat<T>(1 - op.keep), at.load(op.anchors[r]), move);
      at.store(op.first[r], first);
      at.store(op.second[r], second);
      at.store(op.values[r], hn::MulAdd(splat<T>(op.keep), at.load(op.values[r]), move));
    }
  }
}

template <class T>
void execute(const DrainInto<T>& op) {
  const auto [sum, parts] = op;
  for (Index part = 0; part < parts.rows; part += 2) {
    const bool pair = part + 1 < parts.rows;
    for (const auto at : Sweep<T>(sum.cols)) {
      Vec<T> value = at.load(parts[part]);
      if (part > 0) value = at.load(sum[0]) + value;
      at.store(sum[0], pair ? value + at.load(parts[part + 1]) : value);
      at.store(parts[part], splat<T>(0));
      if (pair) at.store(parts[part + 1], splat<T>(0));
    }
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(AdamUpdate);
ASKANCE_OPERATION(DrainInto);
}  // namespace askance
#endif
