#include "compute/latent_rows.h"

#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/latent_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const LatentDraw<T>& op) {
  const auto [draw, log_ratio, means, deviations, noises, kind] = op;
  for (Index r = 0; r < draw.rows; ++r) {
    for (const auto at : Sweep<T>(draw.cols)) {
      const Vec<T> mean = at.load(means[r]);
      const Vec<T> deviation = at.load(deviations[r]);
      const Vec<T> noise = at.load(noises[r]);
      const Vec<T> w = hn::MulAdd(deviation, noise, mean);
      at.store(draw[r], w);
      if (kind == LogRatio::kNone) continue;
      const Vec<T> squares = kind == LogRatio::kSampled
                                 ? noise * noise - w * w
                                 : splat<T>(1) - mean * mean - deviation * deviation;
      at.add(log_ratio, hn::MulAdd(splat<T>(0.5), squares, log(deviation)));
    }
  }
}

template <class T>
void execute(const LatentDrawAdjoint<T>& op) {
  const auto [d_mean, d_deviation, d_draw, d_log_ratio, means, deviations, noises, kind] = op;
  for (Index r = 0; r < d_draw.rows; ++r) {
    for (const auto at : Sweep<T>(d_draw.cols)) {
      const Vec<T> mean = at.load(means[r]);
      const Vec<T> deviation = at.load(deviations[r]);
      const Vec<T> noise = at.load(noises[r]);
      const Vec<T> weight = kind == LogRatio::kNone ? splat<T>(0) : at.load(d_log_ratio);
      const bool sampled = kind == LogRatio::kSampled;
      const Vec<T> w = sampled ? hn::MulAdd(deviation, noise, mean) : mean;
      const Vec<T> by_deviation = splat<T>(1) / deviation - (sampled ? w * noise : deviation);
      at.add(d_mean[r], at.load(d_draw[r]) - weight * w);
      at.add(d_deviation[r], at.load(d_draw[r]) * noise + weight * by_deviation);
    }
  }
}

template <class T>
void execute(const FlooredRoot<T>& op) {
  const auto [values, slopes, scale, offset, gain, floor] = op;
  for (Index r = 0; r < values.rows; ++r) {
    for (const auto at : Sweep<T>(values.cols)) {
      const Vec<T> inner = hn::MulAdd(splat<T>(gain), at.load(values[r]), splat<T>(offset));
      const Vec<T> root = hn::Sqrt(splat<T>(scale) * hn::Max(splat<T>(floor), inner));
      at.store(values[r], root);
      at.store(slopes[r],
               hn::IfThenElseZero(inner > splat<T>(floor), splat<T>(scale * gain / 2) / root));
    }
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(LatentDraw);
ASKANCE_OPERATION(LatentDrawAdjoint);
ASKANCE_OPERATION(FlooredRoot);
}  // namespace askance
#endif
