#include "check/residual_law.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace askance::checking {
namespace {

struct Tail {
  double freedom, peak, upper_decile;
};
// Student's t: its density at 0 and its 90th percentile. No real column has lighter tails.
constexpr Tail kTails[] = {
    {1, 0.3183, 3.078}, {2, 0.3536, 1.886}, {3, 0.3676, 1.638}, {5, 0.3796, 1.476}};
// So that a few slips do not pass for a heavy tail, this share of the residuals may be anywhere.
constexpr double kContamination = 0.003;
constexpr double kMinWeight = 0.02;

double student(double z, double freedom, double peak) {
  const double base = 1 / (1 + z * z / freedom);
  return peak * base *
         (freedom == 1   ? 1
          : freedom == 2 ? std::sqrt(base)
          : freedom == 3 ? base
                         : base * base);
}

}  // namespace

double quantile_of(std::vector<double> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

std::pair<double, double> ResidualLaw::Scale::residual(double value, Prediction prediction) const {
  // A leaf's own spread comes from few rows, so it is averaged with the usual one.
  const double unit = (usual_spread + prediction.spread / (logarithmic ? prediction.value : 1)) / 2;
  return {(logarithmic ? std::log(value / prediction.value) : value - prediction.value) / unit,
          unit};
}

double ResidualLaw::Scale::density(double value, Prediction prediction, double resolution) const {
  if (logarithmic && !(value > 0 && prediction.value > 0)) return 0;
  const auto [z, unit] = residual(value, prediction);
  const double own = std::max(width, resolution / (logarithmic ? prediction.value : 1) / unit);
  return student(z / own, freedom, peak) / (own * unit * (logarithmic ? value : 1));
}

void ResidualLaw::Scale::fit(std::span<const double> values,
                             std::span<const Prediction> predictions, double resolution) {
  std::vector<size_t> rows;
  std::vector<double> sizes;
  for (size_t i = 0; i < values.size(); ++i) {
    if (logarithmic && !(values[i] > 0 && predictions[i].value > 0)) continue;
    rows.push_back(i);
    sizes.push_back(predictions[i].spread / (logarithmic ? predictions[i].value : 1));
  }
  if (2 * rows.size() <= values.size()) return;
  weight = 1;
  usual_spread = std::max(quantile_of(sizes, 0.5), 1e-150);
  for (size_t k = 0; k < rows.size(); ++k)
    sizes[k] = std::abs(residual(values[rows[k]], predictions[rows[k]]).first);
  const double bulk = std::max(quantile_of(sizes, 0.8), 1e-3);
  Scale best = *this;
  double best_fit = -INFINITY;
  for (const Tail& tail : kTails) {
    std::tie(freedom, peak, width) = std::tuple(tail.freedom, tail.peak, bulk / tail.upper_decile);
    double fit = 0;
    for (size_t k = 0; k < rows.size(); ++k) {
      const double value = values[rows[k]], unit = residual(value, predictions[rows[k]]).second;
      fit += std::log(density(value, predictions[rows[k]], resolution) * unit *
                          (logarithmic ? value : 1) +
                      kContamination / (10 * (sizes[k] + bulk)));
    }
    if (fit > best_fit) std::tie(best, best_fit) = std::pair(*this, fit);
  }
  *this = best;
}

ResidualLaw::ResidualLaw(std::span<const double> values, std::span<const Prediction> predictions,
                         double resolution, bool try_logarithm)
    : resolution_(resolution) {
  auto& [plain, logarithm] = scales_;
  logarithm.logarithmic = true;
  plain.fit(values, predictions, resolution);
  if (try_logarithm) logarithm.fit(values, predictions, resolution);
  if (logarithm.weight == 0) return;
  std::vector<double> ratios(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    ratios[i] = logarithm.density(values[i], predictions[i], resolution) /
                (plain.density(values[i], predictions[i], resolution) + 1e-300);
  }
  double share = 0.5;
  for (int round = 0; round < 20; ++round) {
    double sum = 0;
    for (const double ratio : ratios) sum += 1 - (1 - share) / (1 - share + share * ratio);
    share = std::clamp(sum / static_cast<double>(ratios.size()), 0.3, 1 - kMinWeight);
  }
  logarithm.weight = share;
  plain.weight = 1 - share;
}

double ResidualLaw::density(double value, Prediction prediction) const {
  double sum = 1e-300;
  for (const Scale& scale : scales_) {
    if (scale.weight > 0) sum += scale.weight * scale.density(value, prediction, resolution_);
  }
  return sum;
}

}  // namespace askance::checking
