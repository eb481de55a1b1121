#pragma once

#include "compute/matrix.h"

namespace askance {

// The cut that most lowers a penalised squared error. A candidate is four numbers: the sums of
// three outputs and of the weights over the rows that it sends left, and `total` is the same over
// all the node's rows. With S the outputs' sums and W the weight's, a candidate scores
//   |S_left|^2 / (W_left + ridge) + |S_right|^2 / (W_right + ridge),
// or zero if a side weighs less than `min_weight`. `best` receives the highest score and the
// position of the first candidate that has it.
template <class T>
struct BestCut {
  static constexpr Index kBatch = 16;

  T* best;
  const T* candidates;
  Index count;  // a multiple of kBatch
  const T* total;
  T ridge;
  T min_weight;
  void run() const;
};

}  // namespace askance
