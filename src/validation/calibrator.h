#pragma once

#include <vector>

#include "askance/runtime.h"

namespace askance {

class Node;

// The one place that turns a score into a p-value.
//
// A conformal p-value (Vovk, Gammerman and Shafer, 2005) is a score's rank among those of held-out
// rows. A fresh row from the same source is equally likely to fall at each rank, which is all that
// it assumes.
//
// The ranks of a table's own scores would flag a fixed share of it, whatever it holds. There the
// top tenth is replaced with an exponential tail (peaks over a threshold) through the median and
// the 90th percentile, which a few percent of anomalies cannot move far. That is an estimate.
class Calibrator {
 public:
  static constexpr double kTailShare = 0.1;

  Calibrator() = default;
  // Conformal. `scores` is not empty.
  explicit Calibrator(std::vector<double> scores);
  // With the exponential tail. Where scores hardly vary, rounding would pass for a tail, so the
  // p-value falls by no more than a factor of e for each `min_decay` of score.
  static Calibrator with_tail(std::vector<double> scores, double min_decay);

  Index size() const { return std::ssize(sorted_); }
  double quantile(double level) const;
  double smallest_p_value() const;
  // NaN gives NaN.
  double p_value(double score) const;
  // The score above which the p-value is at most alpha; the highest if there is no such score.
  double threshold(double alpha) const;

  void serialize(const Node& node);

 private:
  bool has_tail() const { return decay_ > 0; }
  double rank_p_value(Index above) const;

  std::vector<double> sorted_;
  // Above `knee_`, the p-value is `tail_share_ * exp((knee_ - score) / decay_)`.
  double knee_ = 0;
  double decay_ = 0;
  double tail_share_ = 0;
};

}  // namespace askance
