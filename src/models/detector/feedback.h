#pragma once

#include "models/detector/variables.h"
#include "trees/binning.h"

namespace askance {

// What a review's verdicts add. Extremely randomised trees tell the confirmed and the accepted rows
// from a draw of the unreviewed ones. A row's score rises with the share of confirmed rows in its
// leaves and falls with that of accepted ones, so a row unlike either keeps its score.
// That raises the threshold, so an earlier finding rises too, unless it is like the accepted rows.
class Feedback {
 public:
  Feedback() = default;
  // Learns from the given rows of `values` (variables, n), of their `scores` and of their `labels`:
  // 1, 0 or NaN. A score above `flagged` was a finding before the review.
  Feedback(const Variables& variables, In<float> values, std::span<const double> scores,
           std::span<const double> labels, std::span<const Index> rows, double flagged,
           Random random);

  void adjust(double* scores, In<float> values) const;

  void serialize(const Node& node, Index variables);

 private:
  // In scratch memory.
  View<uint8_t> bin(In<float> values) const;

  std::vector<Binning> binnings_;
  std::vector<Tree> trees_;  // a leaf's values are its shares of confirmed and of accepted rows
  double rise_ = 0;          // of a row that is surely of a confirmed kind
  double flagged_ = 0;
  double usual_ = 0;  // the score that a row of an accepted kind falls to
};

}  // namespace askance
