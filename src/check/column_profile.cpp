#include "check/column_profile.h"

#include "check/odds.h"
#include "compute/require.h"
#include "table/spelling.h"

namespace askance::checking {
namespace {

// The shares of a column at which its gaps, or one word among its numbers, are as likely a habit
// as slips.
constexpr double kGapHabit = 0.015, kWordHabit = 0.1;
// A lone gap may always be a value that nobody had.
constexpr double kMaxGapOdds = 7, kMaxUnreadableOdds = 100;

}  // namespace

ColumnProfile::ColumnProfile(std::string name, Vocabulary vocabulary)
    : name_(std::move(name)), vocabulary_(std::move(vocabulary)) {
  for (Index e = 0; e < vocabulary_.size(); ++e) has_normal_ |= vocabulary_[e].normal_count > 0;
  for (Index e = 0; e < vocabulary_.size(); ++e) {
    const double count = has_normal_ ? vocabulary_[e].normal_count : vocabulary_[e].count;
    rows_ += count;
    gaps_ += vocabulary_.is_gap(e) ? count : 0;
    levels_.emplace(vocabulary_[e].meaning, e);
  }
  if (is_quantity()) sentinels_ = Sentinels(vocabulary_);
  if (format().kind != ColumnKind::kNumber) spelling_.emplace(vocabulary_, has_normal_);
}

std::string ColumnProfile::shown(int32_t level) const {
  return is_quantity() ? vocabulary_.text(level) : in_quotes(vocabulary_.text(level));
}

std::string ColumnProfile::written(double number) const {
  std::string text = value_text(number, format());
  const int32_t level = level_of(number);
  if (level >= 0) return vocabulary_.text(level);
  if (format().decimal == ",") std::ranges::replace(text, '.', ',');
  return format().unit == "%" ? text + "%" : text;
}

double ColumnProfile::witnesses(int32_t entry) const {
  if (entry < 0) return 1;
  return std::max(has_normal_ ? vocabulary_[entry].normal_count : vocabulary_[entry].count, 1);
}

void ColumnProfile::judge(JudgedColumn& column, double dirt) const {
  const Vocabulary& cells = column.vocabulary;
  std::vector<int32_t> levels(cells.size());
  std::vector<double> numbers(cells.size());
  column.suspicion_of.assign(cells.size(), -1);
  column.suspicions.clear();
  for (Index e = 0; e < cells.size(); ++e) {
    const int32_t known = levels_.find(cells[e].meaning);
    levels[e] = cells.is_gap(e) ? kGap : known < 0 ? kUnseen : known;
    numbers[e] = cells[e].number;
    Suspicion suspicion = suspicion_of(cells, e, known, dirt);
    if (suspicion.odds < kMinOdds) continue;
    if (suspicion.listed() && !cells.is_gap(e)) {
      const int32_t right = suspicion.expected_chance > 0.5
                                ? levels_.find(vocabulary_.meaning_of(suspicion.expected))
                                : KeyIndex::kAbsent;
      levels[e] = right < 0 || vocabulary_.is_gap(right) ? kGarbled : right;
      numbers[e] = levels[e] < 0 ? kMissing : vocabulary_[right].number;
    }
    column.suspicion_of[e] = static_cast<int32_t>(column.suspicions.size());
    column.suspicions.push_back(std::move(suspicion));
  }
  column.levels.resize(column.entries.size());
  column.numbers.resize(is_quantity() ? column.entries.size() : 0);
  for (size_t row = 0; row < column.entries.size(); ++row) {
    column.levels[row] = levels[column.entries[row]];
    if (is_quantity()) column.numbers[row] = numbers[column.entries[row]];
  }
}

Suspicion ColumnProfile::suspicion_of(const Vocabulary& cells, Index entry, int32_t known,
                                      double dirt) const {
  const double number = cells[entry].number;
  if (cells.is_gap(entry)) return judge_gap(dirt);
  if (is_unreadable(number)) return judge_unreadable(cells.text(entry), witnesses(known), dirt);
  if (is_quantity()) {
    if (Suspicion sentinel = sentinels_.judge(number, witnesses(known) / rows_, format());
        sentinel.odds > 0)
      return sentinel;
  }
  if (!spelling_ || !cells.is_written(entry)) return {};
  // A time's level is that of its first spelling, which says nothing about this one.
  const bool own = known >= 0 && !holds_values(format().kind);
  return spelling_->judge(cells.text(entry), own ? witnesses(known) : 1,
                          own && vocabulary_[known].normal_count > 0, dirt);
}

Suspicion ColumnProfile::judge_gap(double dirt) const {
  // One gap in a short table is no sign that the column has hardly any.
  const double rate = std::max(gaps_, 0.5) / std::max(rows_, 1.0);
  return {
      FindingKind::kMissing, tempered(rarity_odds(rate, kGapHabit + dirt / 4), kMaxGapOdds),
      sentence("it is missing, while ",
               some_of(rows_ - gaps_, rows_, has_normal_ ? "normal row" : "row"), " have a value")};
}

Suspicion ColumnProfile::judge_unreadable(const std::string& text, double count,
                                          double dirt) const {
  const ColumnKind kind = format().kind;
  auto [expected, chance] = repaired(decoded(text), [&](TextView candidate) {
    return std::isfinite(parse_value(encoded(candidate), format())) &&
           (!holds_codes() || spelling_->has_usual_format(candidate));
  });
  return {FindingKind::kUnreadable,
          tempered(rarity_odds((count - 1) / rows_, kWordHabit + dirt), kMaxUnreadableOdds),
          sentence("it is not ",
                   kind == ColumnKind::kTime      ? "a date"
                   : kind == ColumnKind::kBoolean ? "a yes or a no"
                                                  : "a number",
                   " like the rest of the column"),
          std::move(expected), chance};
}

}  // namespace askance::checking
