#pragma once

#include "compute/matrix.h"

namespace askance {

// How far each candidate cut of a node lowers a penalised squared error. A candidate is four
// numbers: the sums of three outputs and of the weights over the rows that it sends left. `total` is
// the same over all the node's rows. With S the outputs' sums, W the weight's and
// E = |S|^2 / (W + ridge),
//   gains += E_left + E_right - E_total,
// or zero if that is negative or a side weighs less than `min_weight`.
template <class T>
struct CutGains {
  static constexpr Index kBatch = 16;

  View<T> gains;  // (1, a multiple of kBatch)
  const T* candidates;
  const T* total;
  T ridge;
  T min_weight;
  void run() const;
};

}  // namespace askance
