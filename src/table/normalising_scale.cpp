#include "table/normalising_scale.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr size_t kSample = 4096;
// Scales are compared on this many quantiles.
constexpr Index kQuantiles = 128;
constexpr double kOriginShare = 0.004;  // of the cells may lie below a skewed column's start
// A more curved scale must raise the correlation with the normal by this, and by what chance could
// give a small sample. A mild skew is left as it is, since bending it hides slipped decimal points.
constexpr double kMinGain = 0.02;
constexpr double kChanceGain = 1;
// It must also mend this share of the misfit: no scale makes two clusters normal.
constexpr double kMinShareMended = 0.25;
// Squares of scaled cells must stay finite in float.
constexpr double kFurthest = 1e12;
// Cells further than this many times the bulk's reach from the median do not set the unit.
constexpr double kFence = 3;

double correlation(std::span<const double> x, std::span<const double> y) {
  const auto n = static_cast<double>(x.size());
  const double x_mean = std::reduce(x.begin(), x.end()) / n;
  const double y_mean = std::reduce(y.begin(), y.end()) / n;
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    xy += (x[i] - x_mean) * (y[i] - y_mean);
    xx += (x[i] - x_mean) * (x[i] - x_mean);
    yy += (y[i] - y_mean) * (y[i] - y_mean);
  }
  return xx > 0 && yy > 0 ? xy / std::sqrt(xx) / std::sqrt(yy) : 0;
}

// Proportional to the normal quantile, within a percent or so (Tukey's
// lambda distribution at 0.14).
double normal_score(double level) { return std::pow(level, 0.14) - std::pow(1 - level, 0.14); }

}  // namespace

NormalisingScale::NormalisingScale(std::span<const double> cells, double trimmed_share) {
  std::vector<double> sorted;
  for (size_t i = 0; i < cells.size() && sorted.size() < kSample; ++i) {
    if (!std::isnan(cells[i])) sorted.push_back(cells[i]);
  }
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  const Index n = std::ssize(sorted);
  const double median = origin_ = sorted[n / 2];
  // Cells that tie with the median say nothing about how far the others reach.
  std::vector<double> reaches;
  for (const double cell : sorted) {
    if (cell != median) reaches.push_back(std::abs(cell - median));
  }
  if (reaches.empty()) {
    width_ = std::max(1e-3 * std::abs(median), 1e-9);
    return;
  }
  std::ranges::sort(reaches);
  const double typical = width_ = std::max(reaches[(reaches.size() - 1) / 2], 1e-300);

  std::vector<double> quantiles;
  std::vector<double> scores;
  const auto trimmed =
      static_cast<Index>(trimmed_share * static_cast<double>(reaches.size()) + 0.75);
  const Index count = std::min(kQuantiles, n - 2 * trimmed);
  for (Index k = 0; k < count; ++k) {
    const double value =
        quantiles.emplace_back(sorted[trimmed + (2 * k + 1) * (n - 2 * trimmed) / (2 * count)]);
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    scores.push_back(
        normal_score(static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) /
                     static_cast<double>(2 * n)));
  }
  const auto fit_of = [&](const NormalisingScale& scale) {
    std::vector<double> bent(count);
    std::ranges::transform(quantiles, bent.begin(), [&](double x) { return scale.bend(x); });
    return correlation(bent, scores);
  };
  double best = fit_of(*this) + kChanceGain / static_cast<double>(reaches.size());
  const auto consider = [&](double origin, double width) {
    NormalisingScale scale;
    std::tie(scale.origin_, scale.width_, scale.curved_) = std::tuple(origin, width, true);
    const double fit = width > 1e-300 ? fit_of(scale) : 0;
    if (fit > best + std::max(kMinGain, kMinShareMended * (1 - best)))
      std::tie(*this, best) = std::pair(scale, fit);
  };
  // An amount is measured from zero. Other skewed columns start at their lowest value.
  for (const double origin :
       {0.0, sorted[static_cast<size_t>(kOriginShare * static_cast<double>(reaches.size()))]}) {
    std::vector<double> sizes;
    for (const double cell : quantiles) {
      if (cell != origin) sizes.push_back(std::abs(cell - origin));
    }
    if (sizes.empty()) continue;
    std::ranges::sort(sizes);
    for (const double width : {0.01 * sizes[0], sizes[sizes.size() / 20], sizes[sizes.size() / 2]})
      consider(origin, width);
  }
  for (const double width : {2 * typical, 0.5 * typical}) consider(median, width);

  centre_ = bend(median);
  for (double& cell : sorted) cell = std::abs(bend(cell) - centre_);
  std::ranges::sort(sorted);
  const Index ties = std::ranges::upper_bound(sorted, 0.0) - sorted.begin();
  const double fence = kFence * sorted[std::min(ties + (n - 1 - ties) * 9 / 10, n - 1)];
  double squares = 0;
  for (const double reach : sorted) squares += std::pow(std::min(reach, fence), 2);
  unit_ = std::max(std::sqrt(squares / static_cast<double>(n)), 1e-30);
}

double NormalisingScale::bend(double cell) const {
  const double t = std::clamp((cell - origin_) / width_, -1e18, 1e18);
  return curved_ ? std::asinh(t) : t;
}

void NormalisingScale::apply(View<float> out, const double* cells) const {
  const double gain = 1 / (curved_ ? width_ : width_ * unit_);
  const double origin = origin_;
  const double limit = curved_ ? 1e18 : kFurthest;
  for (Index i = 0; i < out.cols; ++i)
    out[0][i] = static_cast<float>(std::clamp((cells[i] - origin) * gain, -limit, limit));
  if (!curved_) return;
  const auto scale = static_cast<float>(1 / unit_);
  const auto shift = static_cast<float>(-centre_ / unit_);
  Apply<float>{out, out, Function::kAsinh}.run();
  AffineRows<float>{out, out, &scale, &shift}.run();
}

double NormalisingScale::restore(double scaled) const {
  const double bent = centre_ + unit_ * scaled;
  return origin_ + width_ * (curved_ ? std::sinh(bent) : bent);
}

void NormalisingScale::serialize(const Node& node) {
  node.field("origin", origin_);
  node.bounded("width", width_, 1e-308, 1.7e308);
  node.field("curved", curved_);
  node.field("centre", centre_);
  node.bounded("unit", unit_, 1e-30, 1e30);
}

}  // namespace askance
