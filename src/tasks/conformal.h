#pragma once

#include <cmath>
#include <vector>

#include "store/archive.h"

namespace askance {

// The scores of held-out rows. A fresh row from the same source is equally likely to fall at each
// rank among them, which is all that the guarantees below need.
class Conformal {
 public:
  Conformal() = default;
  explicit Conformal(std::vector<double> scores) : sorted_(std::move(scores)) {
    std::ranges::sort(sorted_);
  }

  Index size() const { return std::ssize(sorted_); }
  double smallest_p_value() const { return 1 / static_cast<double>(size() + 1); }

  double quantile(double level) const {
    return sorted_[static_cast<size_t>(level * static_cast<double>(size() - 1))];
  }

  double p_value(double score) const {
    if (std::isnan(score)) return score;
    return rank_p_value(sorted_.end() - std::ranges::lower_bound(sorted_, score));
  }

  // The score above which the p-value is at most alpha; the highest if there is no such score.
  double threshold(double alpha) const {
    auto above = static_cast<Index>(alpha * static_cast<double>(size() + 1));
    while (above > 0 && (above >= size() || rank_p_value(above) > alpha)) --above;
    return sorted_[size() - 1 - above];
  }

  void serialize(const Node& node, const std::string& name) {
    node.field(name, sorted_);
    require(!sorted_.empty() && std::ranges::is_sorted(sorted_), "the model file is damaged: its ",
            name, " is not in order");
  }

 private:
  double rank_p_value(Index above) const {
    return static_cast<double>(above + 1) / static_cast<double>(size() + 1);
  }

  std::vector<double> sorted_;
};

}  // namespace askance
