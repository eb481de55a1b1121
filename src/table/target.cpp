#include "table/target.h"

#include <cmath>
#include <numeric>

#include "compute/random.h"
#include "store/archive.h"
#include "table/cell_reader.h"

namespace askance {
namespace {

constexpr Index kQuantileSample = 10'000;
// A target is warped if its long tail reaches this many times as far from the median as its short
// one does. Its effects then tend to multiply.
constexpr double kSkewedRatio = 3;
constexpr size_t kMinWarpRows = 20;
// The deviation that a constant target is given, relative to its size.
constexpr double kConstantSpread = 1e-9;

}  // namespace

TargetScale::TargetScale(std::span<const double> y, bool may_warp) {
  const auto [lowest, highest] = std::ranges::minmax(y);
  require(std::abs(lowest) < 1e150 && std::abs(highest) < 1e150,
          "the target's values are too large to square");
  if (lowest == highest) {
    mean_ = lowest;
    deviation_ = kConstantSpread * (std::abs(lowest) > 1e-100 ? std::abs(lowest) : 1);
    return;
  }
  if (may_warp) choose_warp(y, lowest, highest);
  const auto n = static_cast<double>(y.size());
  const double first = warp(y[0]);
  double sum = 0;
  for (const double value : y) sum += warp(value) - first;
  mean_ = first + sum / n;
  double squares = 0;
  for (const double value : y) squares += std::pow(warp(value) - mean_, 2);
  deviation_ = std::max(std::sqrt(squares / n), 1e-150);
}

// The knee of a shifted logarithm that makes two quantiles lie evenly about the median has a closed
// form (the quantile estimate of a three-parameter lognormal's threshold).
void TargetScale::choose_warp(std::span<const double> y, double lowest, double highest) {
  for (const double side : {1.0, -1.0}) {
    const double origin = side > 0 ? lowest : highest;
    std::vector<double> rise;
    for (const Index row : Random().choose(kQuantileSample, std::ssize(y)))
      rise.push_back(side * (y[row] - origin));
    std::sort(rise.begin(), rise.end());
    // Ties at the low end, such as zeros, say nothing about the magnitudes of the rest.
    const std::span<const double> above(std::upper_bound(rise.begin(), rise.end(), 0.0),
                                        rise.end());
    if (above.size() < kMinWarpRows) continue;
    const double low = above[above.size() / 50];
    const double middle = above[above.size() / 2];
    const double high = above[above.size() * 49 / 50];
    if (high - middle < kSkewedRatio * (middle > low ? middle - low : middle)) continue;
    const double even = (middle * middle - low * high) / (low + high - 2 * middle);
    const double knee = std::max(even, above[above.size() / 20]);
    reach_ = std::min((highest - lowest) / knee, 1e15);
    knee_ = (highest - lowest) / reach_;
    origin_ = origin;
    side_ = side;
    return;
  }
}

double TargetScale::warp(double y) const {
  if (!warped()) return y;
  const double t = side_ * (y - origin_) / knee_;
  const double inside = std::clamp(t, 0.0, reach_);
  return side_ * (std::log1p(inside) + (t - inside) / (1 + inside));
}

double TargetScale::restore(double standard) const {
  const double value = mean_ + deviation_ * standard;
  if (!warped()) return value;
  const double inside = std::clamp(side_ * value, 0.0, std::log1p(reach_));
  const double t = std::expm1(inside);
  return origin_ + side_ * knee_ * (t + (side_ * value - inside) * (1 + t));
}

double TargetScale::slope(double y) const {
  if (!warped()) return 1 / deviation_;
  return 1 / (deviation_ * knee_ * (1 + std::clamp(side_ * (y - origin_) / knee_, 0.0, reach_)));
}

std::optional<std::pair<double, double>> TargetScale::restored_moments(double mean, double variance,
                                                                       double reach) const {
  const double spread = variance * deviation_ * deviation_;
  if (!warped()) return std::pair(restore(mean), spread);
  const double centre = side_ * (mean_ + deviation_ * mean);
  const double margin = reach * std::sqrt(spread);
  if (centre < margin || centre + margin > std::log1p(reach_)) return std::nullopt;
  const double rise = std::expm1(centre + spread / 2);
  return std::pair(origin_ + side_ * knee_ * rise,
                   std::pow(knee_ * (1 + rise), 2) * std::expm1(spread));
}

void TargetScale::serialize(const Node& node) {
  node.field("mean", mean_);
  node.bounded("deviation", deviation_, 1e-300, 1e300);
  node.bounded("knee", knee_, 0, 1e300);
  node.field("origin", origin_);
  node.bounded("side", side_, -1, 1);
  node.bounded("reach", reach_, 0, 1e300);
}

double deviation_of(std::span<const double> y) {
  const TargetScale plain(y, false);
  return 1 / plain.slope(0);
}

void check_target(std::span<const double> y, Index rows) {
  require(std::ssize(y) == rows, "there are ", y.size(), " targets for ", rows, " rows");
  const auto bad = std::ranges::find_if(y, [](double value) { return std::isinf(value); });
  if (bad != y.end())
    throw InputError("the target of " + row_name(bad - y.begin()) + " is infinite");
}

LabelledRows::LabelledRows(const Table& all, std::span<const double> y, bool may_warp)
    : table(all) {
  check_target(y, all.rows());
  left_out = std::ranges::count_if(y, [](double value) { return std::isnan(value); });
  const Index rows = all.rows() - left_out;
  require(rows >= 2, "at least 2 rows with a target are needed to fit a model, and there are ",
          rows, " (n_samples = ", rows, ")");
  std::vector<double> known;
  if (left_out > 0) {
    std::vector<Index> kept;
    for (Index row = 0; row < all.rows(); ++row) {
      if (std::isnan(y[row])) continue;
      kept.push_back(row);
      known.push_back(y[row]);
    }
    table = all.select(std::move(kept));
    y = known;
  }
  scale = TargetScale(y, may_warp);
  target.reserve(y.size());
  for (const double value : y) target.push_back(static_cast<float>(scale.standardise(value)));
}

}  // namespace askance
