#include "check/row_checks.h"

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
// A prediction that lacks one of its inputs is that much less to be trusted.
constexpr double kIncompleteRow = 4;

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

RowChecks::RowChecks(const Sheet& sample, const Profiles& profiles, double dirt, Random random,
                     ThreadPool& pool)
    : columns_(sample.width()),
      by_row_(sample.width()),
      alone_(sample.width()),
      levels_(sample.width()),
      dirt_(dirt) {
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
    const JudgedColumn& cells = sample.columns[c];
    if (!column.has_shape()) {
      if (predictor_.predicts(c)) levels_[c] = {cells, usual, of_usual[c], dirt};
      if (!levels_[c].is_rule()) predictor_.stop_predicting(c);
      return;
    }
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
Suspicion RowChecks::judge_beside_standing(const Sheet& sheet, Index row, Index c,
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

void RowChecks::judge_numbers(const Sheet& sheet, Index row, const RowPredictions& predictions,
                              const Profiles& profiles, const Contradictions& contradictions,
                              Suspicions& suspicions) const {
  std::vector<bool> settled(sheet.width());
  EquationJudge{equations_, profiles, columns_, contradictions, dirt_}.judge(sheet, row, suspicions,
                                                                             settled);
  struct Surprise {
    Index column;
    Suspicion suspicion;
    double odds_alone;
  };
  std::vector<Surprise> found;
  bool contradicted = false, incomplete = false;
  for (Index c = 0; c < sheet.width(); ++c) {
    if (suspicions.listed(row, c)) {
      contradicted |= suspicions.at(row, c)->kind >= FindingKind::kContradiction;
      incomplete |= sheet.columns[c].levels[row] < 0;
    }
    if (!profiles[c].is_quantity() || settled[c]) continue;
    const double value = sheet.columns[c].numbers[row];
    if (std::isnan(value) || value == columns_[c].standing()) continue;
    Suspicion suspicion = judge_beside_standing(sheet, row, c, profiles[c]);
    if (suspicion.listed()) {
      suspicions.add(row, c, std::move(suspicion));
    } else if (columns_[c].has_shape()) {
      const auto alone = [&] {
        return alone_[c].judge(value, columns_[c].centre(), columns_[c], profiles[c]);
      };
      suspicion = predictions[c] != nullptr
                      ? by_row_[c].judge(value, *predictions[c], columns_[c], profiles[c])
                      : alone();
      if (suspicion.odds > kMinOdds && contradictions.alibi(sheet, row, c, true) == 1)
        found.push_back({c, std::move(suspicion), alone().odds});
    }
  }
  // One wrong cell spoils the predictions of the others, so only the worst is judged by its row.
  const auto worst = std::ranges::max_element(
      found, {}, [](const Surprise& one) { return one.suspicion.odds + one.odds_alone; });
  const auto surprising =
      std::ranges::count_if(found, [](const Surprise& one) { return one.odds_alone > kMinOdds; });
  for (auto one = found.begin(); one != found.end(); ++one) {
    double& odds = one->suspicion.odds;
    const double by_row = one != worst || contradicted ? 0
                          : incomplete                 ? odds / kIncompleteRow
                                                       : odds;
    const auto others = static_cast<double>(surprising - (one->odds_alone > kMinOdds ? 1 : 0));
    odds = std::max(by_row, std::min(odds, one->odds_alone)) /
           (1 + kRareRow * others / (1 + 20 * dirt_));
    suspicions.add(row, one->column, std::move(one->suspicion));
  }
}

void RowChecks::judge(const Sheet& sheet, std::span<const Index> rows, const Profiles& profiles,
                      const Contradictions& contradictions, Suspicions& suspicions) const {
  const Predictions predictions = predictor_.predict(sheet, rows);
  RowPredictions own(sheet.width());
  for (size_t i = 0; i < rows.size(); ++i) {
    const Index row = rows[i];
    for (Index c = 0; c < sheet.width(); ++c)
      own[c] = predictions[c].empty() ? nullptr : &predictions[c][i];
    judge_numbers(sheet, row, own, profiles, contradictions, suspicions);
    bool sound = true;
    for (Index c = 0; c < sheet.width(); ++c) sound &= !suspicions.listed(row, c);
    for (Index c = 0; c < sheet.width(); ++c) {
      if (own[c] == nullptr) continue;
      if (levels_[c].is_rule()) {
        Suspicion other = levels_[c].judge(sheet.columns[c].levels[row], *own[c], profiles[c]);
        if (sound && other.odds > 0 && !contradictions.covers(sheet, row, c) &&
            contradictions.alibi(sheet, row, c, true) == 1)
          suspicions.add(row, c, std::move(other));
        sound &= !suspicions.listed(row, c);
      } else if (suspicions.listed(row, c) && suspicions.at(row, c)->expected.empty() &&
                 columns_[c].standing_share() < 0.5) {
        Suspicion& wrong = *suspicions.at(row, c);
        wrong.expected = columns_[c].roughly(*own[c], profiles[c].format());
        wrong.reason += "; rows like this one have about " + wrong.expected;
      }
    }
  }
}

}  // namespace askance::checking
