#include "check/number_model.h"

#include <numeric>

#include "check/odds.h"
#include "compute/require.h"
#include "table/spelling.h"

namespace askance::checking {
namespace {

// How many cells the prior rates are worth.
constexpr double kPriorCells = 1000;
// Strays have no mark of their own, so beyond this rate they are the column's tail.
constexpr double kStrayRate = 1e-3, kMaxStrayRate = 5e-3, kMaxSlipRate = 0.1;
// A wild value's distance from the centre is even over this many powers of e, on either side.
constexpr double kWildPowers = 10;
// Where the density is above this share of its peak, no slip is likely enough.
constexpr double kOrdinary = 0.05;
// The share of negative numbers at which they are as likely refunds as slips.
constexpr double kSignHabit = 0.01;
// The share of rows that are of a sort which the predictions miss, and follow the column at large.
constexpr double kUnpredictable = 0.002;
// A unit is suspected if the row predicts the number to within this share, or if the column's name
// hints at the quantity, which makes it this much likelier.
constexpr double kTight = 0.03, kHintedUnit = 4;
constexpr double kMaxSlipOdds = 25, kMaxStrayOdds = 4, kMaxSignOdds = 5;
constexpr int kRounds = 8;

}  // namespace

NumberModel::NumberModel(const NumberColumn& column, const ResidualLaw& law, const Cells& checked,
                         const ColumnProfile& profile, bool predicted, double dirt)
    : law_(law), is_time_(profile.format().kind == ColumnKind::kTime), predicted_(predicted) {
  if (column.mirrored_share() > 0)
    sign_odds_ =
        tempered(rarity_odds(column.mirrored_share(), kSignHabit + dirt / 4), kMaxSignOdds);
  const std::string name = folded_level(profile.name() + profile.format().unit);
  for (size_t s = 0; s < kStray; ++s) {
    rates_[s] = kNumberSlips[s].rate;
    std::istringstream hints{std::string(kNumberSlips[s].hints)};
    for (std::string hint; hints >> hint;) hinted_[s] |= name.find(hint) != std::string::npos;
    if (hinted_[s]) rates_[s] *= kHintedUnit;
  }
  rates_[kStray] = kStrayRate;
  const PerSlip priors = rates_;
  std::vector<PerSlip> suspects;
  for (size_t i = 0; i < checked.values.size(); ++i) {
    if (checked.values[i] < 0 && sign_odds_ > 0) continue;
    if (const auto found = ratios(checked.values[i], checked.predictions[i], column))
      suspects.push_back(*found);
  }
  for (int round = 0; round < kRounds; ++round) {
    PerSlip counts{};
    for (const PerSlip& suspect : suspects) {
      const double total = std::inner_product(suspect.begin(), suspect.end(), rates_.begin(), 1.0);
      for (size_t s = 0; s <= kStray; ++s) counts[s] += rates_[s] * suspect[s] / total;
    }
    // The first of each kind is left out, or one odd number would make its own slip common.
    for (size_t s = 0; s <= kStray; ++s) {
      const double rate = (std::max(counts[s] - 1, 0.0) + kPriorCells * priors[s]) /
                          (static_cast<double>(checked.values.size()) + kPriorCells);
      rates_[s] = std::min(rate, s == kStray ? kMaxStrayRate + dirt : kMaxSlipRate);
    }
  }
}

std::optional<NumberModel::PerSlip> NumberModel::ratios(double value, Prediction prediction,
                                                        const NumberColumn& column) const {
  const double right = law_.density(value, prediction);
  // A number with more decimal places than the others is that much less likely to be right.
  const double roundness =
      is_time_ || column.is_round(value) ? 1 : std::min(column.finer_share(), 1.0);
  if (right * roundness > kOrdinary * law_.density(prediction.value, prediction))
    return std::nullopt;
  const double missed = right + kUnpredictable * column.density(value);
  PerSlip ratios{};
  for (size_t s = 0; s < kStray && !is_time_ && value != 0; ++s) {
    const NumberSlip& slip = kNumberSlips[s];
    // Some factor fits any outlier of a loosely predicted column, so a unit needs a hint as well.
    const bool tight = predicted_ && prediction.spread < kTight * std::abs(prediction.value) &&
                       !column.looks_like_codes();
    if (slip.kind == FindingKind::kUnit && !hinted_[s] && !tight) continue;
    const double undone = slip.undone(value);
    // A column of whole numbers has no 3.3 to have slipped from.
    const bool possible = slip.kind != FindingKind::kDecimalPoint || column.is_round(undone) ||
                          (roundness == 1 && std::abs(undone) > 20 * column.unit());
    if (possible)
      ratios[s] = std::min(law_.density(undone, prediction) / std::abs(slip.factor) /
                               (missed * (slip.kind == FindingKind::kDecimalPoint ? roundness : 1)),
                           1e30);
  }
  const auto [centre, spread] = column.centre();
  const double wild = 1 / (2 * kWildPowers * (std::abs(value - centre) + spread));
  ratios[kStray] = std::min((column.density(value) + wild) / 2 / right, 1e30);
  return ratios;
}

Suspicion NumberModel::judge(double value, Prediction prediction, const NumberColumn& column,
                             const ColumnProfile& profile) const {
  if (value < 0 && sign_odds_ > 0) {
    const bool fits = !ratios(-value, prediction, column);
    return {FindingKind::kSign, sign_odds_, "it is negative, and nearly all the others are not",
            fits ? profile.written(-value) : "", fits ? 0.8 : 0};
  }
  std::optional<PerSlip> odds = ratios(value, prediction, column);
  if (!odds) return {};
  for (size_t s = 0; s <= kStray; ++s) (*odds)[s] *= rates_[s];
  const double total = std::accumulate(odds->begin(), odds->end(), 0.0);
  if (total < kMinOdds) return {};
  // Which slip it is does not depend on whether the predictions may have missed.
  const double right = law_.density(value, prediction);
  (*odds)[kStray] *= right / (right + kUnpredictable * column.density(value));
  const auto best = static_cast<size_t>(std::ranges::max_element(*odds) - odds->begin());
  const double share = (*odds)[best] / std::accumulate(odds->begin(), odds->end(), 0.0);

  const auto rough = [&](double number, double spread) {
    return column.roughly({number, spread}, profile.format());
  };
  const auto [low, high] = column.usual_range();
  const std::string estimate = rough(prediction.value, prediction.spread);
  const std::string reason =
      predicted_ ? "rows like this one have about " + estimate
                 : sentence("most values are from ", rough(low, prediction.spread / 5), " to ",
                            rough(high, prediction.spread / 5));
  if (best == kStray || share < 0.5)
    return {FindingKind::kOutlier, tempered(total, kMaxStrayOdds), reason,
            predicted_ ? estimate : ""};
  const NumberSlip& slip = kNumberSlips[best];
  const bool exact = slip.kind != FindingKind::kUnit;
  return {slip.kind, tempered(total, kMaxSlipOdds), reason + ": " + slip.words,
          profile.written(column.rounded(slip.undone(value))), share * (exact ? 0.95 : 0.6)};
}

}  // namespace askance::checking
