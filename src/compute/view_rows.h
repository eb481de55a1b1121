#pragma once

#include "compute/matrix.h"

// The row operations of the Detector's views.
namespace askance {

// The layout of a number's coefficients: its median, and then its lower and its upper side.
struct CellTails {
  enum : Index { kInverseKnee, kAtKnee, kSteepness, kSideSize };
  enum : Index { kMedian, kInverseShape, kSides, kSize = kSides + 2 * kSideSize };
};

// With t = |x - median| / knee on x's side, a normal's parabola and then a generalised Pareto tail:
//   out = at_knee min(t, 1)^2 + log(1 + steepness max(t - 1, 0)) / shape.
template <class T>
struct CellSurprisal {
  View<T> out;
  In<T> in;
  const T* tails;
  void run() const;
};

// out[m] = sum_v log(1 + min(|rows[v][m] - query[v]|, caps[v])), for caps of at most 1,000. Each
// twelve terms may be up to 0.06 too low, since their logarithm is linear between powers of two.
template <class T>
struct LogDistances {
  T* out;
  In<T> rows;
  const T* query;
  const T* caps;
  void run() const;
};

// The sum of the `count` least of a row's values, which has at least so many.
template <class T>
struct SumOfLeast {
  T* out;
  In<T> values;
  Index count;
  void run() const;
};

}  // namespace askance
