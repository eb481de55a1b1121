#pragma once

#include "compute/random.h"
#include "compute/thread_pool.h"

namespace askance {

// A two-sample permutation test of many descriptions of the same rows. Whole groups change sides.
// Each statistic is compared with the largest of each permutation, which allows for their number
// (Westfall and Young, 1993).
class PermutationTest {
 public:
  // The rows of the first sample come first, and each sample has its own keys of groups.
  PermutationTest(std::span<const uint64_t> first, std::span<const uint64_t> second, Index tests,
                  Random random, ThreadPool& pool);

  // Takes the distance between the samples' means of `description`, (features, rows), which it
  // destroys. Threads may measure different tests at once.
  void measure(Index test, View<float> description) const;

  // In deviations over the permutations.
  double statistic(Index test) const { return statistics_[test][0]; }
  // Of each test, once all are measured.
  std::vector<double> p_values() const;

 private:
  // (rows, 1 + permutations): the product with a row is a difference of means. The true split is
  // first.
  Matrix<float> weights_;
  Matrix<float> statistics_;
};

}  // namespace askance
