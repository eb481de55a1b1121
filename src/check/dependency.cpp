#include "check/dependency.h"

#include <numeric>

#include "check/odds.h"

namespace askance::checking {
namespace {

// A dependency that removes all but this share of the errors of guessing the commonest value
// (Goodman and Kruskal's lambda) is as likely a rule as a tendency. A table with many plain slips
// may have as many hidden ones.
constexpr double kTendency = 0.1, kTendencyPerDirt = 7;
// Errors of that guess, below which a dependency may be chance.
constexpr double kMinExplained = 8;
// How many exceptions the shares of the column count for in q, and the table's alpha in a group's.
constexpr double kPriorExceptions = 10, kPriorChances = 3;
// The part of q that is even over the levels.
constexpr double kAnyLevel = 0.3;
// A level of a third column excuses exceptions if this share of its rows, and this many, have one.
constexpr double kExcusedShare = 0.8, kMinExcused = 5;
constexpr Index kMaxExcuseCells = 500'000;
// Even a rough dependency shows that rows of one group are about one thing, which has a value. A
// gap that its group could fill may still be meant.
constexpr double kFillable = 0.45, kMaxGapOdds = 4;
constexpr double kSecondValues = 0.4, kZeroDoubt = 1.5;
// A group with less of one value than this has no usual one.
constexpr double kMinPurity = 0.3;
constexpr double kTrustedOdds = 0.05, kMaxOdds = 100;
constexpr int kRounds = 12;

// The number of second values with two rows or more that a group of this size has, over alpha.
// Those with one row are no guide to alpha, since slips look just the same.
double chances_in(double rows) { return rows > 3 ? std::log(rows - 1.5) - 0.3 : 0; }

}  // namespace

Dependency::Dependency(Index determinant, Index dependent, const Sheet& sheet,
                       const Profiles& profiles, double dirt)
    : determinant_(determinant),
      dependent_(dependent),
      dirt_(dirt),
      has_normal_(sheet.normal_rows > 0),
      zero_(profiles[dependent].level_of(0)),
      groups_(profiles[determinant].vocabulary().size()),
      shares_(profiles[dependent].vocabulary().size()),
      exception_groups_(shares_.size()) {
  count(sheet);
  std::vector<Index> exceptions;
  for (Index p = 0; p < std::ssize(pairs_); ++p) {
    if (pairs_[p].level == groups_[pairs_[p].group].usual) continue;
    exceptions.push_back(p);
    pairs_[p].slip_chance = 0.5;
    ++exception_groups_[pairs_[p].level];
  }
  exceptions_ = static_cast<double>(exceptions.size());
  double shared = 1;
  for (const Group& group : groups_) {
    if (group.rows < 2) continue;
    compared_ += group.rows - 1;
    chances_ += chances_in(group.rows);
    group_rate_ += (group.rows - group.agreeing) / (group.rows - 1.0);
    ++shared;
  }
  group_rate_ /= shared;
  top_share_ = std::ranges::max(shares_);
  weigh(sheet, exceptions);
  if (trust_ == 0) return;
  find_excuses(sheet, profiles);
  for (int round = 0; round < kRounds; ++round) {
    estimate(exceptions);
    for (const Index p : exceptions)
      pairs_[p].slip_chance = static_cast<float>(chance_of(slip_odds(pairs_[p], true)));
  }
}

// A rule has few exceptions, and it tells the groups' usual values apart far better than a guess.
void Dependency::weigh(const Sheet& sheet, const std::vector<Index>& exceptions) {
  std::vector<double> agreeing(shares_.size());
  for (const Group& group : groups_) {
    if (group.agreeing > 1) agreeing[group.usual] += group.agreeing - 1;
  }
  double broken = 0, confused = 0;
  for (const Index p : exceptions) {
    const Pair& pair = pairs_[p];
    exception_rate_ += pair.count;
    const double count = has_normal_ ? pair.normal_count * static_cast<double>(sheet.rows) /
                                           static_cast<double>(sheet.normal_rows)
                                     : pair.count;
    broken += count;
    confused += agreeing[pair.level] > 0 ? count : 0;
  }
  exception_rate_ = (exception_rate_ + 0.5) / (compared_ + 1);
  const double explained =
      std::accumulate(agreeing.begin(), agreeing.end(), 0.0) - std::ranges::max(agreeing);
  if (explained < kMinExplained) return;
  left_ = std::max((confused + 0.5) / (confused + explained), broken / compared_);
  const double tendency = kTendency + kTendencyPerDirt * dirt_;
  trust_ = chance_of(rarity_odds(left_, tendency) * tendency / left_ * (1 - left_));
}

void Dependency::count(const Sheet& sheet) {
  const std::vector<int32_t>& groups = sheet.columns[determinant_].levels;
  const std::vector<int32_t>& levels = sheet.columns[dependent_].levels;
  float total = 0;
  for (Index row = 0; row < sheet.rows; ++row) {
    if (groups[row] < 0) continue;
    groups_[groups[row]].gaps += levels[row] == kGap ? 1 : 0;
    if (levels[row] < 0) continue;
    const int32_t p = positions_.number(combined(combined(0, groups[row]), levels[row]));
    if (p == std::ssize(pairs_)) pairs_.push_back({groups[row], levels[row]});
    ++pairs_[p].count;
    pairs_[p].normal_count += row < sheet.normal_rows ? 1 : 0;
    ++groups_[groups[row]].rows;
    ++shares_[levels[row]];
    ++total;
  }
  for (float& share : shares_) share /= std::max(total, 1.F);
  // Normal rows decide a group's usual value wherever they have one.
  std::vector<std::pair<int32_t, int32_t>> best(groups_.size());
  for (const Pair& pair : pairs_) {
    const std::pair votes(pair.normal_count, pair.count);
    if (votes <= best[pair.group]) continue;
    best[pair.group] = votes;
    groups_[pair.group].usual = pair.level;
    groups_[pair.group].agreeing = pair.count;
  }
}

void Dependency::find_excuses(const Sheet& sheet, const Profiles& profiles) {
  std::vector<Index> broken;
  for (Index row = 0; row < sheet.rows; ++row) {
    const int32_t group = sheet.columns[determinant_].levels[row],
                  level = sheet.columns[dependent_].levels[row];
    if (group >= 0 && level >= 0 && level != groups_[group].usual) broken.push_back(row);
  }
  if (std::ssize(broken) * sheet.width() > kMaxExcuseCells) return;
  for (Index c = 0; c < sheet.width(); ++c) {
    if (c == determinant_ || c == dependent_) continue;
    KeyIndex positions;
    std::vector<int32_t> counts;
    for (const Index row : broken) {
      const int32_t level = sheet.columns[c].levels[row];
      if (level < 0) continue;
      const int32_t position = positions.number(level);
      counts.resize(positions.size());
      if (++counts[position] <
          std::max(kMinExcused, kExcusedShare * profiles[c].vocabulary()[level].count))
        continue;
      excuses_.number(combined(combined(0, c), level));
      if (excusing_columns_.empty() || excusing_columns_.back() != c)
        excusing_columns_.push_back(c);
    }
  }
}

bool Dependency::excuses(const Sheet& sheet, Index row) const {
  return std::ranges::any_of(excusing_columns_, [&](Index c) {
    return excuses_.find(combined(combined(0, c), sheet.columns[c].levels[row])) !=
           KeyIndex::kAbsent;
  });
}

void Dependency::estimate(const std::vector<Index>& exceptions) {
  slip_rate_ = alpha_ = 0.5;
  for (const Index p : exceptions) groups_[pairs_[p].group].second_values = 0;
  for (const Index p : exceptions) {
    const Pair& pair = pairs_[p];
    slip_rate_ += static_cast<double>(pair.slip_chance) * pair.count;
    if (pair.count == 1) continue;
    alpha_ += 1 - pair.slip_chance;
    groups_[pair.group].second_values += 1 - pair.slip_chance;
  }
  slip_rate_ /= compared_ + 1;
  alpha_ /= chances_ + 10;
}

// `counted` says that the pair is among those that the rates were estimated from.
double Dependency::slip_odds(const Pair& pair, bool counted) const {
  const Group& group = groups_[pair.group];
  const double n = group.rows + (counted ? 0 : 1), own = counted ? 1 : 0;
  const double m = has_normal_ && group.agreeing > 0 && pair.normal_count == 0 ? 1 : pair.count;
  const auto q_of = [&](int32_t level, double left_out) {
    const double share = level < 0 ? 0 : shares_[level],
                 groups = level < 0 ? 0 : exception_groups_[level];
    const double learned =
        (groups - left_out + kPriorExceptions * share) / (exceptions_ - own + kPriorExceptions);
    return (1 - kAnyLevel) * learned + kAnyLevel / static_cast<double>(shares_.size() + 3);
  };
  const double q = q_of(pair.level, own), rate = slip_rate_ * n;
  const double others =
      std::max(group.second_values - (pair.count > 1 ? 1 - pair.slip_chance : 0.0), 0.0);
  const double alpha = (kPriorChances * alpha_ + others) / (kPriorChances + chances_in(n));
  const double legitimate = alpha * q * n / (m * (n - m));
  const double slip = slip_count_chance(m, rate * q);
  // The rows with the usual value may be the wrong ones, if they are few.
  const double reversed = slip_count_chance(group.agreeing, rate * q_of(group.usual, 0)) *
                          (pair.level < 0 ? 0 : shares_[pair.level]) / shares_[group.usual];
  // A group with far more exceptions than the others, such as "Other", has no rule.
  const double excess =
      std::max((n - group.agreeing - m) / (3 * n * std::max(slip_rate_, group_rate_) + 2), 1.0);
  const double odds =
      slip / (legitimate + (has_normal_ ? 0 : reversed)) / (excess * excess * excess);
  return pair.normal_count > 0 ? tempered(odds, 10) * kTrustedOdds : odds;
}

double Dependency::odds_against(int32_t group, int32_t level) const {
  const int32_t p =
      level < 0 ? KeyIndex::kAbsent : positions_.find(combined(combined(0, group), level));
  if (groups_[group].agreeing < kMinPurity * groups_[group].rows) return 0;
  const double chance =
      p >= 0 ? pairs_[p].slip_chance : chance_of(slip_odds({group, level, 1}, false));
  // Where groups do have second values, one row may be the first of another. An amount beside 0 may
  // always be.
  const double doubt = std::max(alpha_ / (kSecondValues + kTendencyPerDirt * dirt_),
                                groups_[group].usual == zero_ ? kZeroDoubt : 0);
  return tempered(odds_of(trust_ * chance), 1 / (1 / kMaxOdds + doubt));
}

double Dependency::gap_odds(const Group& group) const {
  const double ratio = kFillable * (1 - top_share_) * (1 - top_share_) / left_,
               filled = group.rows / (group.gaps + 1.0);
  return tempered(ratio * ratio * ratio * std::min(2 * filled, 2.0) * std::min(filled, 1.0),
                  kMaxGapOdds);
}

double Dependency::usual_chance(const Group& group) const {
  const double doubt = std::pow(exception_rate_, group.agreeing) + alpha_ / group.rows;
  const double purity = std::min(1.0, group.agreeing / (group.rows * (1 - slip_rate_)));
  return 0.99 * std::sqrt(trust_) * (group.second_values > 0.5 ? purity : 1) / (1 + doubt);
}

}  // namespace askance::checking
