#include "models/detector/column_warp.h"

#include "compute/arithmetic.h"
#include "compute/encoder_rows.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kQuantileSample = 4096;
// No feature's range counts for more than this many deviations, or a rare flag would drown the
// rest.
constexpr double kWidestRange = 6;
// Beyond the training range, a deviation counts for this many.
constexpr double kOvershoot = 3;
constexpr double kWideGap = 2.5;
// The distance between two levels of a category, where a number's range is about one.
constexpr double kLevelDistance = 0.6;

// How far a column's ordinary values reach from its median. `side` holds the sorted distances, the
// negative ones included. A heavier tail gets a wider fence, and a wide gap in the tail ends it.
double reach(const std::vector<float>& side) {
  const Index last = std::ssize(side) - 1;
  const Index tail = std::max(last * 19 / 20, last / 2);
  const double far = side[tail];
  const double middle = side[std::max(last * 3 / 4, last / 2)];
  const double growth = middle > 0 ? std::clamp((far - middle) / middle, 1.4, 10.0) : 10;
  const double fence = far > 0 ? far * (1 + growth * growth) : INFINITY;
  for (Index i = tail; i < last && side[i] < fence; ++i) {
    if (side[i] > 0 && side[i + 1] > kWideGap * side[i]) return side[i];
  }
  return fence;
}

// A CDF through nine quantiles. Tied knots merge at their mean rank.
void set_ramps(float* c, const std::vector<float>& sorted) {
  std::vector<std::pair<float, float>> knots;  // value and rank
  for (Index k = 0, ties = 0; k <= Warp::kRamps; ++k) {
    float value = std::clamp(sorted[k * (std::ssize(sorted) - 1) / Warp::kRamps], c[Warp::kLow],
                             c[Warp::kHigh]);
    if (k == 0 || k == Warp::kRamps) value = c[k == 0 ? Warp::kLow : Warp::kHigh];
    ties = k > 0 && value - knots.back().first <= 1e-30F ? ties + 1 : 0;
    if (ties == 0) knots.emplace_back(value, 0);
    knots.back().second = static_cast<float>(2 * k - ties) / (2 * (Warp::kRamps + 1));
  }
  for (Index k = 0; k + 1 < std::ssize(knots); ++k) {
    c[Warp::kStarts + k] = knots[k].first;
    c[Warp::kSteepnesses + k] = 1 / (knots[k + 1].first - knots[k].first);
    c[Warp::kHeights + k] = knots[k + 1].second - knots[k].second;
  }
}

Extent warped_extent(In<float> coefficients, In<float> row) {
  const ScratchScope scope;
  const View<float> out = scratch_like(row);
  WarpRows<float>{out, nullptr, row, coefficients}.run();
  return Extent(out);
}

void fit_number(View<float> coefficients, ColumnWarp::Kind kind, bool fenced, In<float> row,
                const Extent& extent) {
  float* c = coefficients[0];
  double origin = extent.mean;
  double spread = extent.deviation;
  double width = spread;
  std::vector<float> sorted;
  if (fenced) {
    sorted.assign(row[0], row[0] + std::min(row.cols, kQuantileSample));
    std::sort(sorted.begin(), sorted.end());
    const Index last = std::ssize(sorted) - 1;
    const float median = sorted[last / 2];
    std::vector<float> side(sorted.size());
    std::ranges::transform(sorted, side.begin(), [&](float x) { return x - median; });
    c[Warp::kHigh] = static_cast<float>(std::min(extent.high, median + reach(side)));
    std::ranges::transform(sorted, side.rbegin(), [&](float x) { return median - x; });
    c[Warp::kLow] = static_cast<float>(std::max(extent.low, median - reach(side)));
    origin = median;
    spread = 0;
    for (const float x : row.span())
      spread += std::abs(std::clamp(x, c[Warp::kLow], c[Warp::kHigh]) - median);
    spread /= static_cast<double>(row.cols);
    width = sorted[last * 19 / 20] - sorted[last - last * 19 / 20];
  }
  const double range = std::max(double{c[Warp::kHigh]} - c[Warp::kLow], 1e-25);
  if (!(width > 1e-25)) width = range;

  if (kind == ColumnWarp::Kind::kRange) {
    c[Warp::kLinear] = c[Warp::kSlope] = static_cast<float>(1 / range);
    c[Warp::kShift] = static_cast<float>(-extent.mean / range);
    return;
  }
  if (kind == ColumnWarp::Kind::kRank) {
    c[Warp::kLinear] = static_cast<float>(0.5 / range);
    c[Warp::kSlope] = static_cast<float>(1 / width);
    set_ramps(c, sorted);
    c[Warp::kShift] = static_cast<float>(-warped_extent(coefficients, row).mean);
    return;
  }
  c[Warp::kOrigin] = static_cast<float>(origin);
  c[Warp::kGain] = static_cast<float>(1 / std::max(spread, 1e-25));
  c[Warp::kCurved] = 1;
  const Extent bent = warped_extent(coefficients, row);
  const double unit = std::max({bent.deviation, (bent.high - bent.low) / kWidestRange, 1e-6});
  c[Warp::kCurved] = static_cast<float>(1 / unit);
  c[Warp::kShift] = static_cast<float>(-bent.mean / unit);
  c[Warp::kSlope] = static_cast<float>(kOvershoot / width * (fenced ? 1 : bent.deviation / unit));
}

}  // namespace

Extent::Extent(In<float> row) {
  const ScratchScope scope;
  const View<float> ends = scratch<float>(1, 2);
  RowEnds<float>{ends, row}.run();
  low = ends[0][0];
  high = ends[0][1];
  mean = dot<float>(row) / static_cast<double>(row.cols);
  const View<float> centred = scratch_like(row);
  const auto shift = static_cast<float>(-mean);
  AffineRows<float>{centred, row, nullptr, &shift}.run();
  deviation = std::sqrt(dot<float>(centred, centred) / static_cast<double>(row.cols));
}

ColumnWarp::ColumnWarp(Kind kind, bool fenced, In<float> rows, const std::vector<FeatureInfo>& info,
                       ThreadPool& pool)
    : coefficients_(rows.rows, Warp::kSize) {
  std::vector<double> variances(info.size());
  pool.for_each(rows.rows, [&](Index f) {
    const Extent extent(rows.row(f));
    const bool constant = extent.high - extent.low <= 1e-6 * std::abs(extent.high);
    float* c = coefficients_[f];
    c[Warp::kLow] = static_cast<float>(extent.low);
    c[Warp::kHigh] = static_cast<float>(constant ? extent.low : extent.high);
    if (constant) return;
    if (!info[f].coded) return fit_number(coefficients_.row(f), kind, fenced, rows.row(f), extent);
    variances[f] = extent.deviation * extent.deviation;
    c[Warp::kLinear] = 1;
    c[Warp::kShift] = static_cast<float>(-extent.mean);
  });
  // A code is not bent, and its features share one factor.
  std::vector<double> totals(info.size());
  for (Index f = 0; f < rows.rows; ++f) totals[info[f].column] += variances[f];
  for (Index f = 0; f < rows.rows; ++f) {
    if (!info[f].coded) continue;
    const double gain = kind == Kind::kAsinh
                            ? 1 / std::max(std::sqrt(totals[info[f].column]), 1 / kWidestRange)
                            : kLevelDistance;
    float* c = coefficients_[f];
    c[Warp::kShift] *= static_cast<float>(gain);
    c[Warp::kSlope] = c[Warp::kLinear] *= static_cast<float>(gain);
  }
}

void ColumnWarp::apply(View<float> out, In<float> in, float* changes) const {
  WarpRows<float>{out, changes, in, coefficients_}.run();
}

View<float> ColumnWarp::ends() const {
  const View<float> out = scratch<float>(coefficients_.rows, 2);
  apply(out, coefficients_.col_range(Warp::kLow, 2));
  return out;
}

Index ColumnWarp::varying() const {
  Index count = 0;
  for (Index f = 0; f < coefficients_.rows; ++f)
    count += coefficients_[f][Warp::kLow] < coefficients_[f][Warp::kHigh] ? 1 : 0;
  return count;
}

void ColumnWarp::serialize(const Node& node, Index features) {
  node.tensor("warp", coefficients_, features, Warp::kSize);
}

}  // namespace askance
