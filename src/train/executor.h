#pragma once

#include "train/objective.h"

namespace askance {

// Evaluates an objective on a batch. Tiles add into shards, and shards are summed in order. Their
// number follows from the batch alone, so the result does not depend on the number of threads.
template <class T>
class Executor {
 public:
  Executor(Objective<T>& objective, Index batch);

  // NaN if a factorisation failed.
  double evaluate(std::span<const Index> rows, Random random, ThreadPool& pool);
  Tensors<T> gradient() const { return split(total_); }

 private:
  Tensors<T> split(View<T> flat) const {
    return {flat.left(learned_), flat.col_range(learned_, flat.cols - learned_)};
  }

  Objective<T>& objective_;
  Index learned_;
  Matrix<T> shards_;  // one a row
  Matrix<T> total_;
  std::vector<double> values_;
};

}  // namespace askance
