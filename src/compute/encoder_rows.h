#pragma once

#include "compute/matrix.h"

// The row operations of the Detector's encoder.
namespace askance {

// The layout of one feature's row of coefficients. With c = clamp(x, low, high), its warp is
//   shift + linear c + curved asinh((c - origin) gain) + slope (x - c)
//         + sum_k height_k clamp((c - start_k) steepness_k, 0, 1).
struct Warp {
  static constexpr Index kRamps = 8;
  enum : Index {
    kLow,
    kHigh,
    kShift,
    kLinear,
    kCurved,
    kOrigin,
    kGain,
    kSlope,
    kStarts,
    kSteepnesses = kStarts + kRamps,
    kHeights = kSteepnesses + kRamps,
    kSize = kHeights + kRamps,
  };
};

// Also adds one to changes[c], if given, for each feature with low = high that has another value.
template <class T>
struct WarpRows {
  View<T> out;
  T* changes;
  In<T> in;
  In<T> coefficients;  // (features, Warp::kSize)
  void run() const;
};

// Turns the products z.x into squared distances, and finds each column's least.
template <class T>
struct SquaredDistances {
  View<T> values;
  T* least;
  const T* z_norms;
  const T* x_norms;
  void run() const;
};

// Both operations below weigh a point by count ((least + 0.02) / (distance + 0.02))^4, which picks
// out the few nearest at any distance.

// Replaces squared distances with exp(-(distance - least) / 2), which cannot all underflow, and
// sets `local` to the weighted mean of `levels`.
template <class T>
struct ShiftedKernel {
  View<T> values;
  T* local;
  const T* least;
  const T* counts;
  const T* levels;
  void run() const;
};

// Replaces squared distances with weights that add up to one.
template <class T>
struct NeighbourWeights {
  View<T> values;
  const T* counts;
  void run() const;
};

}  // namespace askance
