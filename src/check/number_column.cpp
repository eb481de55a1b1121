#include "check/number_model.h"

namespace askance::checking {
namespace {

constexpr size_t kSample = 3000, kMinValues = 15;
constexpr double kStandingShare = 0.3;
// More negative numbers than this are a part of the column's shape.
constexpr double kMaxMirrored = 0.05;

// Single precision is allowed for.
bool is_whole(double value) {
  return std::abs(value - std::round(value)) <= 1.2e-7 * std::abs(value);
}

// The largest power of ten, up to 1, of which nearly all values are multiples.
double unit_of(const std::vector<double>& values) {
  double per_unit = 1;
  for (; per_unit < 1e12; per_unit *= 10) {
    const auto whole =
        std::ranges::count_if(values, [&](double value) { return is_whole(value * per_unit); });
    if (static_cast<double>(whole) >= 0.97 * static_cast<double>(values.size())) break;
  }
  return 1 / per_unit;
}

}  // namespace

NumberColumn::NumberColumn(const JudgedColumn& column, std::span<const Index> order, bool is_time) {
  KeyIndex positions;
  std::vector<double> counts;
  double known = 0, negative = 0, most = 0;
  for (const Index row : order) {
    const double value = column.numbers[row];
    if (std::isnan(value)) continue;
    negative += value < 0 ? 1 : 0;
    if (++known > kSample) continue;
    const int32_t position = positions.number(Vocabulary::meaning_of(value));
    counts.resize(positions.size());
    if (++counts[position] > most) std::tie(most, standing_) = std::pair(counts[position], value);
  }
  standing_share_ = most / std::clamp<double>(known, 1, kSample);
  if (standing_share_ < kStandingShare) standing_ = NAN;

  std::vector<double> values, positives, negatives;
  for (const Index row : order) {
    const double value = column.numbers[row];
    if (std::isnan(value) || value == standing_) continue;
    if (values.size() < kSample) values.push_back(value);
    std::vector<double>& side = value < 0 ? negatives : positives;
    if (value != 0 && side.size() < kSample) side.push_back(std::abs(value));
  }
  if (values.empty()) return;
  unit_ = unit_of(values);
  const auto finer = std::ranges::count_if(values, [&](double value) { return !is_round(value); });
  // Many places are significant digits, of which a small number has more.
  if (unit_ >= 0.01)
    finer_share_ = (static_cast<double>(finer) + 0.5) / static_cast<double>(values.size());
  std::vector<double> steps = values;
  if (!std::isnan(standing_)) steps.push_back(standing_);
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  has_shape_ = values.size() >= kMinValues && steps.size() > 2;
  if (!has_shape_) return;
  for (size_t i = 0; i + 1 < steps.size(); ++i) steps[i] = steps[i + 1] - steps[i];
  steps.pop_back();
  step_ = quantile_of(steps, 0.3);
  range_ = {quantile_of(values, 0.05), quantile_of(values, 0.95)};
  centre_ = {quantile_of(values, 0.5), std::max((range_.second - range_.first) / 4, step_)};
  law_ = {values, std::vector(values.size(), centre_), step_, !is_time};
  // A temperature that dips below zero does so by little.
  if (!is_time && negative <= kMaxMirrored * known && !positives.empty() &&
      (negatives.empty() || quantile_of(negatives, 0.5) >= quantile_of(positives, 0.1)))
    mirrored_share_ = std::max(negative, 0.5) / known;
}

std::string NumberColumn::roughly(Prediction estimate, const ColumnFormat& format) const {
  const double place =
      format.kind == ColumnKind::kTime
          ? 86400
          : std::pow(10, std::floor(std::log10(std::max(estimate.spread / 2, unit_))));
  return value_text(rounded(std::round(estimate.value / place) * place), format);
}

bool NumberColumn::is_round(double value) const { return is_whole(value / unit_); }

double NumberColumn::rounded(double value) const {
  const double per_unit = std::round(1 / unit_);
  return std::round(value * per_unit) / per_unit + 0.0;
}

}  // namespace askance::checking
