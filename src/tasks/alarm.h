#pragma once

#include "tasks/conformal.h"

namespace askance {

// Turns a Detector's scores into p-values. After normal rows they are conformal.
//
// The ranks of an unlabelled table's own scores would flag a fixed share of it, whatever it holds.
// There the top tenth is replaced with an exponential tail through the median and the 90th
// percentile, which a few percent of anomalies cannot move far.
class Alarm {
 public:
  Alarm() = default;
  Alarm(std::vector<double> scores, bool unlabelled)
      : ranks_(std::move(scores)), unlabelled_(unlabelled) {
    fit_tail();
  }

  double p_value(double score) const {
    if (!unlabelled_ || std::isnan(score)) return ranks_.p_value(score);
    return score > knee_ ? kTail * std::exp((knee_ - score) / decay_)
                         : std::max(ranks_.p_value(score), 1.000001 * kTail);
  }

  double smallest_p_value() const { return unlabelled_ ? 0 : ranks_.smallest_p_value(); }

  double threshold(double alpha) const {
    if (alpha < smallest_p_value()) return kBeyondAnyScore;
    return unlabelled_ && alpha <= kTail ? knee_ + decay_ * std::log(kTail / alpha)
                                         : ranks_.threshold(alpha);
  }

  // A score that is flagged at any usual alpha.
  double far_score() const { return unlabelled_ ? threshold(1e-4) : ranks_.threshold(0); }

  void serialize(const Node& node, bool unlabelled) {
    ranks_.serialize(node, "calibration");
    if (!node.loading()) return;
    unlabelled_ = unlabelled;
    fit_tail();
  }

 private:
  static constexpr double kTail = 0.1;
  static constexpr double kLeastDecay = 0.3;
  // Scores are logarithms of floats.
  static constexpr double kBeyondAnyScore = 128;

  void fit_tail() {
    knee_ = ranks_.quantile(1 - kTail);
    decay_ = std::max((knee_ - ranks_.quantile(0.5)) / std::log(0.5 / kTail), kLeastDecay);
  }

  Conformal ranks_;
  bool unlabelled_ = false;
  double knee_ = 0;
  double decay_ = 1;
};

}  // namespace askance
