#pragma once

#include "compute/matrix.h"
#include "compute/random.h"

namespace askance {

enum class Activation { kRelu, kTanh, kSilu, kSoftplus };

// values[r] = f(values[r] + bias[r]), and its slope. A null bias is zero.
template <class T>
struct Activate {
  View<T> values;
  View<T> slopes;
  const T* bias;
  Activation activation;
  void run() const;
};

// Zeroes a share `rate` of the values with their slopes, and scales the rest up to match.
template <class T>
struct Dropout {
  View<T> values;
  View<T> slopes;
  Random random;
  T rate;
  void run() const;
};

// Likelihoods add each column's log-density to `log_density`, and replace the network's outputs
// with its derivatives. A NaN in x is a gap: it has no density and no derivative.

// The variance is softplus(raw) + floor.
template <class T>
struct GaussianLikelihood {
  T* log_density;
  View<T> mean;
  View<T> raw;
  In<T> x;
  T floor;
  void run() const;
};

template <class T>
struct BernoulliLikelihood {
  T* log_density;
  View<T> logits;
  In<T> x;
  void run() const;
};

// One row of x, which holds the number of the true row of `logits`.
template <class T>
struct CategoricalLikelihood {
  T* log_density;
  View<T> logits;
  const T* x;
  void run() const;
};

}  // namespace askance
