#include "check/number_checks.h"

#include "check/odds.h"
#include "compute/require.h"

namespace askance::checking {
namespace {

// Rows from which the laws and the rates of slips are estimated.
constexpr Index kSample = 6000, kTile = 1024;
// The share of other values beside a constant at which they are as likely meant as not.
constexpr double kConstantHabit = 0.004, kMaxConstantOdds = 6;
// Each other number that is surprising too makes it this much likelier that the row is merely rare.
constexpr double kRareRow = 4;

using Predictions = std::vector<std::vector<Prediction>>;

Predictions predict_all(const RowPredictor& predictor, const Sheet& sheet,
                        std::span<const Index> rows, ThreadPool& pool) {
  Predictions all(sheet.width());
  for (Index c = 0; c < sheet.width(); ++c) all[c].resize(predictor.predicts(c) ? rows.size() : 0);
  pool.for_ranges(std::ssize(rows), kTile, [&](Index first, Index count) {
    const Predictions tile = predictor.predict(sheet, rows.subspan(first, count));
    for (Index c = 0; c < sheet.width(); ++c) {
      if (!tile[c].empty()) std::ranges::copy(tile[c], all[c].begin() + first);
    }
  });
  return all;
}

// Without predictions, each is the column's centre.
NumberModel::Cells cells_of(const JudgedColumn& cells, const NumberColumn& column,
                            std::span<const Index> rows, std::span<const Prediction> predictions) {
  NumberModel::Cells known;
  for (size_t i = 0; i < rows.size(); ++i) {
    const double value = cells.numbers[rows[i]];
    if (std::isnan(value) || value == column.standing()) continue;
    known.values.push_back(value);
    known.predictions.push_back(predictions.empty() ? column.centre() : predictions[i]);
  }
  return known;
}

}  // namespace

NumberChecks::NumberChecks(const Sheet& sample, const Profiles& profiles, double dirt,
                           Random random, ThreadPool& pool)
    : columns_(sample.width()), by_row_(sample.width()), alone_(sample.width()), dirt_(dirt) {
  const std::vector<Index> order = random.fork(0).choose(sample.usual_rows(), sample.usual_rows());
  const auto is_time = [&](Index c) { return profiles[c].format().kind == ColumnKind::kTime; };
  pool.for_each(sample.width(), [&](Index c) {
    if (profiles[c].is_quantity()) columns_[c] = {sample.columns[c], order, is_time(c)};
  });
  equations_ = find_equations(sample, profiles, columns_, order, pool);
  predictor_ = {sample, profiles, columns_, order, random.fork(1), pool};

  const std::vector<Index> usual(order.begin(),
                                 order.begin() + std::min(kSample, std::ssize(order)));
  std::vector<Index> checked = random.fork(0).choose(kSample, sample.rows - sample.normal_rows);
  for (Index& row : checked) row += sample.normal_rows;
  const Predictions of_usual = predict_all(predictor_, sample, usual, pool);
  const Predictions of_checked =
      usual == checked ? of_usual : predict_all(predictor_, sample, checked, pool);
  pool.for_each(sample.width(), [&](Index c) {
    const NumberColumn& column = columns_[c];
    if (!column.has_shape()) return;
    const JudgedColumn& cells = sample.columns[c];
    alone_[c] = {column,      column.law(), cells_of(cells, column, checked, {}),
                 profiles[c], false,        dirt};
    if (!predictor_.predicts(c)) return;
    const auto [values, predictions] = cells_of(cells, column, usual, of_usual[c]);
    by_row_[c] = {column,
                  {values, predictions, column.step(), !is_time(c)},
                  cells_of(cells, column, checked, of_checked[c]),
                  profiles[c],
                  true,
                  dirt};
  });
}

// Scattered values in a column that is otherwise one number. Amounts beside a 0 or a -999 are no
// surprise.
Suspicion NumberChecks::judge_beside_standing(const Sheet& sheet, Index row, Index c,
                                              const ColumnProfile& profile) const {
  const NumberColumn& column = columns_[c];
  const int32_t level = sheet.columns[c].levels[row];
  const double others = 1 - column.standing_share();
  if (others > 0.5 || is_customary(column.standing(), profile.format().kind)) return {};
  const double count = level < 0 ? 1 : profile.vocabulary()[level].count;
  const double odds = tempered(rarity_odds(others, kConstantHabit + 2 * dirt_), kMaxConstantOdds);
  if (odds < kMinOdds ||
      count > std::max(2.0, static_cast<double>(profile.vocabulary().size()) / 20))
    return {};
  const std::string expected = profile.written(column.standing());
  return {FindingKind::kOutlier, odds, "nearly every other row has " + expected, expected, 0.9};
}

void NumberChecks::judge(const Sheet& sheet, std::span<const Index> rows, const Profiles& profiles,
                         const Contradictions& contradictions, Suspicions& suspicions) const {
  const Predictions predictions = predictor_.predict(sheet, rows);
  const EquationJudge arithmetic{equations_, profiles, columns_, contradictions, dirt_};
  std::vector<bool> settled;
  std::vector<std::pair<Index, Suspicion>> found;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Index row = rows[i];
    settled.assign(sheet.width(), false);
    arithmetic.judge(sheet, row, suspicions, settled);
    const auto judged = [&](Index c, bool by_row) {
      const double value = sheet.columns[c].numbers[row];
      return by_row ? by_row_[c].judge(value, predictions[c][i], columns_[c], profiles[c])
                    : alone_[c].judge(value, columns_[c].centre(), columns_[c], profiles[c]);
    };
    found.clear();
    bool contradicted = false;
    for (Index c = 0; c < sheet.width(); ++c) {
      contradicted |=
          suspicions.listed(row, c) && suspicions.at(row, c)->kind >= FindingKind::kContradiction;
      if (!profiles[c].is_quantity() || settled[c]) continue;
      const double value = sheet.columns[c].numbers[row];
      if (std::isnan(value) || value == columns_[c].standing()) continue;
      Suspicion suspicion = judge_beside_standing(sheet, row, c, profiles[c]);
      if (suspicion.listed()) {
        suspicions.add(row, c, std::move(suspicion));
      } else if (columns_[c].has_shape()) {
        suspicion = judged(c, !predictions[c].empty());
        if (suspicion.odds > kMinOdds && contradictions.alibi(sheet, row, c, true) == 1)
          found.emplace_back(c, std::move(suspicion));
      }
    }
    if (found.empty()) continue;
    // One wrong cell spoils the predictions of the others, so only the worst is judged by its row.
    std::vector<Suspicion> alone;
    double surprising = 0, worst = 0;
    size_t worst_at = 0;
    for (size_t k = 0; k < found.size(); ++k) {
      alone.push_back(judged(found[k].first, false));
      surprising += alone[k].odds > kMinOdds ? 1 : 0;
      if (const double odds = found[k].second.odds + alone[k].odds; odds > worst)
        std::tie(worst, worst_at) = std::pair(odds, k);
    }
    for (size_t k = 0; k < found.size(); ++k) {
      auto& [c, suspicion] = found[k];
      const double others = surprising - (alone[k].odds > kMinOdds ? 1 : 0);
      if (k != worst_at || contradicted) suspicion.odds = std::min(suspicion.odds, alone[k].odds);
      suspicion.odds /= 1 + kRareRow * others / (1 + 20 * dirt_);
      suspicions.add(row, c, std::move(suspicion));
    }
  }
}

}  // namespace askance::checking
