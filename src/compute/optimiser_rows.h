#pragma once

#include "compute/matrix.h"

namespace askance {

// Updates Adam's moments with gain * gradient, and sets
//   values = keep values + rate first / (sqrt(second) + epsilon) + (1 - keep) anchors.
// The caller folds the bias corrections into `rate` and `epsilon`. Empty anchors are zero.
template <class T>
struct AdamUpdate {
  View<T> values;
  View<T> first;
  View<T> second;
  In<T> gradient;
  In<T> anchors;
  T gain;
  T first_decay;
  T second_decay;
  T rate;
  T epsilon;
  T keep;
  void run() const;
};

// Sets `sum` to the sum of the parts, in order, and zeroes them.
template <class T>
struct DrainInto {
  View<T> sum;
  View<T> parts;  // one part a row
  void run() const;
};

}  // namespace askance
