#pragma once

#include "compute/matrix.h"

// Each column is one mixture of Gaussians, and each row one component.
namespace askance {

template <class T>
struct Mixture {
  View<T> weights;
  View<T> means;
  View<T> variances;

  Index components() const { return weights.rows; }
  Index cols() const { return weights.cols; }
  Mixture row_range(Index first, Index count) const {
    return {weights.row_range(first, count), means.row_range(first, count),
            variances.row_range(first, count)};
  }
  Mixture col_range(Index first, Index count) const {
    return {weights.col_range(first, count), means.col_range(first, count),
            variances.col_range(first, count)};
  }
};

template <class T>
struct MixtureCdf {
  T* out;
  Mixture<T> mixture;
  const T* y;
  void run() const;
};

// Also adds `weight` times the derivatives to `adjoint`, if that is given.
template <class T>
struct MixtureLogDensity {
  T* out;
  Mixture<T> mixture;
  const T* y;
  Mixture<T> adjoint = {};
  T weight = 1;
  void run() const;
};

// The continuous ranked probability score, E|X - y| - E|X - X'| / 2, with derivatives as above.
template <class T>
struct MixtureCrps {
  T* out;
  Mixture<T> mixture;
  const T* y;
  Mixture<T> adjoint = {};
  T weight = 1;
  void run() const;
};

// out[c] = E|A - B|, for independent draws from column c of two mixtures
template <class T>
struct MixtureDistance {
  T* out;
  Mixture<T> a;
  Mixture<T> b;
  void run() const;
};

// `out` holds a first guess, and `level` is strictly between 0 and 1.
template <class T>
struct MixtureQuantile {
  T* out;
  Mixture<T> mixture;
  T level;
  void run() const;
};

}  // namespace askance
