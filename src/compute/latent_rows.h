#pragma once

#include "compute/matrix.h"

// Gaussian latent variables under the prior N(0, I).
namespace askance {

// What stands for log p(w) - log q(w) in a bound.
enum class LogRatio {
  kExpected,  // minus the KL divergence
  kSampled,   // its value at the draw, for importance weights
  kNone,
};

// draw = mean + deviation noise. Adds each column's log ratio, summed over rows, to `log_ratio`.
template <class T>
struct LatentDraw {
  View<T> draw;
  T* log_ratio;
  In<T> mean;
  In<T> deviation;
  In<T> noise;
  LogRatio kind;
  void run() const;
};

// Adds to d_mean and d_deviation.
template <class T>
struct LatentDrawAdjoint {
  View<T> d_mean;
  View<T> d_deviation;
  In<T> d_draw;
  const T* d_log_ratio;
  In<T> mean;
  In<T> deviation;
  In<T> noise;
  LogRatio kind;
  void run() const;
};

// values = sqrt(scale max(offset + gain values, floor)), and its slope, which is zero on the floor
template <class T>
struct FlooredRoot {
  View<T> values;
  View<T> slopes;
  T scale;
  T offset;
  T gain;
  T floor;
  void run() const;
};

}  // namespace askance
