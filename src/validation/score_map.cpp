#include "validation/score_map.h"

#include <cmath>

#include "store/archive.h"

namespace askance {
namespace {

// Fewer held-out rows than this beyond a knot would make it noise.
constexpr double kMinTailRows = 3;

// The shares of scores above the knots, falling.
std::vector<double> tail_shares(const Calibrator& scores, double min_share) {
  min_share = std::max(min_share, kMinTailRows / static_cast<double>(scores.size()));
  std::vector<double> shares = {1, 0.9, 0.7, 0.5};
  while (0.6 * shares.back() > min_share) shares.push_back(0.6 * shares.back());
  if (min_share < 0.9 * shares.back()) shares.push_back(min_share);
  return shares;
}

}  // namespace

void ScoreMap::add_knot(double from, double to) {
  if (!from_.empty() && !(from > from_.back() && to > to_.back())) return;
  from_.push_back(from);
  to_.push_back(to);
}

ScoreMap ScoreMap::to_surprisal(const Calibrator& held_out, double min_share, double curvature,
                                double max_slope) {
  ScoreMap map;
  map.from_.clear();
  map.to_.clear();
  map.curvature_ = curvature;
  for (const double share : tail_shares(held_out, min_share)) {
    const double score = held_out.quantile(1 - share);
    // Scores that tie, or nearly, share their middle rank.
    const double hair = 1e-4 * (1 + std::abs(score));
    if (!map.from_.empty() && score <= map.from_.back() + hair) continue;
    const double surprisal =
        -std::log((held_out.p_value(score - hair) + held_out.p_value(score + hair)) / 2);
    const double most =
        map.from_.empty() ? INFINITY : map.to_.back() + max_slope * (score - map.from_.back());
    map.add_knot(score, std::min(surprisal, most));
  }
  // The slope of the upper half. Scores are logarithms, so one is a fair guess where all tie.
  const size_t middle = std::ranges::lower_bound(map.to_, 0.6) - map.to_.begin();
  const size_t start = middle + 1 < map.to_.size() ? middle : 0;
  if (map.to_.size() > 1)
    map.slope_ = (map.to_.back() - map.to_[start]) / (map.from_.back() - map.from_[start]);
  return map;
}

ScoreMap ScoreMap::lowering(const Calibrator& from, const Calibrator& to) {
  ScoreMap map;
  map.from_.clear();
  map.to_.clear();
  for (const double share : tail_shares(from, 0)) {
    const double score = from.quantile(1 - share);
    map.add_knot(score, std::min(score, to.quantile(1 - share)));
  }
  return map;
}

double ScoreMap::operator()(double score) const {
  if (!(score > from_.front())) return to_.front() + slope_ * (score - from_.front());
  if (score >= from_.back()) {
    const double rise = slope_ * (score - from_.back());
    return to_.back() + (curvature_ > 0 ? std::log1p(curvature_ * rise) / curvature_ : rise);
  }
  size_t k = 0;
  for (const double knot : from_) k += knot <= score ? 1 : 0;
  return to_[k - 1] + (to_[k] - to_[k - 1]) * (score - from_[k - 1]) / (from_[k] - from_[k - 1]);
}

void ScoreMap::serialize(const Node& node) {
  node.field("from", from_);
  node.field("to", to_);
  node.field("slope", slope_);
  node.bounded("curvature", curvature_, 0, 1e6);
  require(!from_.empty() && from_.size() == to_.size() && std::ranges::is_sorted(from_),
          "the model file is damaged: the knots of a scale are not in order");
}

}  // namespace askance
