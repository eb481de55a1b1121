#include "validation/calibrator.h"

#include <cmath>

#include "store/archive.h"

namespace askance {

Calibrator::Calibrator(std::vector<double> scores) : sorted_(std::move(scores)) {
  std::ranges::sort(sorted_);
}

Calibrator Calibrator::with_tail(std::vector<double> scores, double min_decay) {
  Calibrator out(std::move(scores));
  out.tail_share_ = kTailShare;
  out.knee_ = out.quantile(1 - kTailShare);
  out.decay_ = std::max((out.knee_ - out.quantile(0.5)) / std::log(0.5 / kTailShare), min_decay);
  return out;
}

double Calibrator::quantile(double level) const {
  return sorted_[static_cast<size_t>(level * static_cast<double>(size() - 1))];
}

double Calibrator::rank_p_value(Index above) const {
  return static_cast<double>(above + 1) / static_cast<double>(size() + 1);
}

double Calibrator::smallest_p_value() const { return has_tail() ? 0 : rank_p_value(0); }

double Calibrator::p_value(double score) const {
  if (std::isnan(score)) return score;
  if (has_tail() && score > knee_) return tail_share_ * std::exp((knee_ - score) / decay_);
  // Below the knee no p-value reaches the tail's, so that p-values and thresholds agree.
  return std::max(rank_p_value(sorted_.end() - std::ranges::lower_bound(sorted_, score)),
                  1.000001 * tail_share_);
}

double Calibrator::threshold(double alpha) const {
  if (has_tail() && alpha <= tail_share_) return knee_ + decay_ * std::log(tail_share_ / alpha);
  auto above = static_cast<Index>(alpha * static_cast<double>(size() + 1));
  while (above > 0 && (above >= size() || rank_p_value(above) > alpha)) --above;
  return sorted_[size() - 1 - above];
}

void Calibrator::serialize(const Node& node) {
  node.field("scores", sorted_);
  require(!sorted_.empty() && std::ranges::is_sorted(sorted_),
          "the model file is damaged: its calibration is not in order");
  node.field("knee", knee_);
  node.bounded("decay", decay_, 0, 1e300);
  node.bounded("tail_share", tail_share_, 0, 1);
}

}  // namespace askance
