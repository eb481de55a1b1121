#pragma once

#include "compute/matrix.h"

// Operations on the K importance samples of each row. A tile of n rows has K n columns, and sample
// k of row c is column k n + c. The rows' symmetric K x K matrices are stored as (pairs, n).
namespace askance {

constexpr Index pair_count(Index samples) { return samples * (samples + 1) / 2; }
constexpr Index pair_index(Index i, Index j) {
  return i >= j ? pair_count(i) + j : pair_count(j) + i;
}

// pairs[i, j] += a_i . b_j for i >= j
template <class T>
struct AddPairDots {
  View<T> pairs;
  In<T> a;
  In<T> b;
  Index samples;
  void run() const;
};

// out_i (+)= scale sum_j weights[i, j] in_j; `out` must not be `in`
template <class T>
struct MixSamples {
  View<T> out;
  In<T> in;
  In<T> weights;
  Index samples;
  T scale = 1;
  bool accumulate = false;
  void run() const;
};

// pairs[i, j] = scale |x_i - x_j|^2
template <class T>
struct PairDistances {
  View<T> pairs;
  In<T> x;
  Index samples;
  T scale = 1;
  void run() const;
};

// Adds to d_x. `weighted` is the symmetric adjoint of a radial kernel's pairs, times -2 dk/d(r^2).
template <class T>
struct PairKernelAdjoint {
  View<T> d_x;
  In<T> weighted;
  In<T> x;
  Index samples;
  void run() const;
};

// Replaces `covariance` with its Cholesky factor L, whose pivots are sqrt(max(d, 0) + jitter), and
// adds L noise to `draw`.
template <class T>
struct CorrelatedDraw {
  T* draw;
  View<T> covariance;
  const T* noise;
  Index samples;
  T jitter;
  void run() const;
};

// Sets the symmetric adjoint of the covariance.
template <class T>
struct CorrelatedDrawAdjoint {
  View<T> d_covariance;
  const T* d_draw;
  In<T> factor;
  const T* noise;
  Index samples;
  T jitter;
  void run() const;
};

}  // namespace askance
