#include "check/level_model.h"

#include <map>

#include "check/odds.h"

namespace askance::checking {
namespace {

// The share of other levels among the rows like this one, up to which the forest is unanimous.
constexpr double kUnanimous = 0.06;
// A rule covers this share of the rows, and leaves this share of the errors of a guess.
constexpr double kMinCover = 0.8, kTendency = 0.008, kMaxUnsure = 0.02, kMaxOdds = 3;
// The forests cannot learn where a rarer level than this belongs.
constexpr double kMinLevelRows = 20;

}  // namespace

LevelModel::LevelModel(const JudgedColumn& column, std::span<const Index> rows,
                       std::span<const Prediction> predictions, double dirt) {
  std::map<int32_t, double> counts;
  double known = 0, sure = 0, missed = 0, unsure_missed = 0, commonest = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const int32_t level = column.levels[rows[i]];
    if (level < 0) continue;
    ++known;
    if (!(predictions[i].spread <= kUnanimous)) {
      unsure_missed += level != predictions[i].value ? 1 : 0;
      continue;
    }
    ++sure;
    missed += level != predictions[i].value ? 1 : 0;
    commonest = std::max(commonest, ++counts[level]);
  }
  // A tendency has more misses where the forest is only fairly sure, and a rule has few such rows.
  if (sure < kMinCover * known || unsure_missed > kMaxUnsure * (sure - commonest)) return;
  odds_ = tempered(rarity_odds((missed + 1) / (sure - commonest + 1), kTendency + dirt), kMaxOdds);
}

Suspicion LevelModel::judge(int32_t level, Prediction prediction,
                            const ColumnProfile& profile) const {
  if (level < 0 || !(prediction.spread <= kUnanimous) || !(prediction.value >= 0) ||
      level == prediction.value)
    return {};
  if (profile.vocabulary()[level].count < kMinLevelRows) return {};
  const auto expected = static_cast<int32_t>(prediction.value);
  return {FindingKind::kContradiction, odds_,
          "nearly all rows like this one have " + profile.name() + " " + profile.shown(expected),
          profile.vocabulary().text(expected), 0.95};
}

}  // namespace askance::checking
