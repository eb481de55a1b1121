#include "check/repeats.h"

#include <numeric>

#include "check/odds.h"
#include "compute/require.h"

namespace askance::checking {
namespace {

// Columns depend on each other, which makes a chance copy this much likelier than their product.
constexpr double kDependence = 100;
// The same for an estimate that allows for all but one column.
constexpr double kNearMargin = 5;
// The share of copies at which they are as likely the nature of the table as slips.
constexpr double kCopyHabit = 0.4, kMaxCopyOdds = 9;
constexpr Index kMaxLeftOut = 32;
// A column is a key if its values that occur twice are this rare beside those that occur once.
constexpr double kPairHabit = 0.02, kMinKeyValues = 50;
// Either of two rows with one identifier may be the wrong one, though it is more often the later.
constexpr double kMaxPairOdds = 1.5, kMaxCrowdOdds = 9;
constexpr double kCrowdOddsPerDirt = 40;
constexpr int32_t kCrowd = 4;
// Codes that chance would not repeat, such as telephone numbers, may well be shared on purpose.
constexpr double kFarMore = 4, kSparseOdds = 0.02;

// How many copies chance would give, from the distinct rows that differ in one column alone: had
// that cell been drawn again, it would sometimes have matched.
double chance_copies(const Sheet& sheet, const std::vector<Index>& distinct,
                     const Profiles& profiles) {
  const auto cell_key = [&](Index row, Index c) {
    return combined(sheet.columns[c].vocabulary[sheet.columns[c].entries[row]].meaning, c);
  };
  std::vector<uint64_t> sums(distinct.size());
  for (Index c = 0; c < sheet.width(); ++c) {
    for (size_t i = 0; i < distinct.size(); ++i) sums[i] += cell_key(distinct[i], c);
  }
  double most = 0;
  for (Index c = 0; c < std::min(sheet.width(), kMaxLeftOut); ++c) {
    const Vocabulary& vocabulary = profiles[c].vocabulary();
    double match = 0;
    for (Index e = 0; e < vocabulary.size(); ++e)
      match += vocabulary[e].count * (vocabulary[e].count - 1.0) /
               static_cast<double>(sheet.rows * sheet.rows);
    if (match < 0.001 || match > 0.9) continue;
    KeyIndex rest;
    for (size_t i = 0; i < distinct.size(); ++i) rest.number(sums[i] - cell_key(distinct[i], c));
    most = std::max(most,
                    static_cast<double>(std::ssize(distinct) - rest.size()) * match / (1 - match));
  }
  return most;
}

// The chance that two codes are equal, if their characters are independent.
double collision_chance(const Vocabulary& vocabulary) {
  constexpr size_t kLongest = 24;
  std::vector<std::array<double, 256>> counts(kLongest);
  for (Index e = 0; e < vocabulary.size(); ++e) {
    std::string text = vocabulary.text(e);
    text.resize(kLongest);
    for (size_t at = 0; at < kLongest; ++at) ++counts[at][static_cast<unsigned char>(text[at])];
  }
  double chance = 1;
  for (const auto& place : counts)
    chance *= std::inner_product(place.begin(), place.end(), place.begin(), 0.0) /
              std::pow(vocabulary.size(), 2);
  return chance;
}

// Whether numbers or times mostly follow each other by one step, so that chance would repeat them.
bool is_sequence(const Vocabulary& vocabulary) {
  std::vector<double> values;
  for (Index e = 0; e < vocabulary.size(); ++e) {
    const double value = vocabulary[e].number;
    if (std::isfinite(value) && value != std::floor(value)) return false;
    if (std::isfinite(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  for (size_t i = 0; i + 1 < values.size(); ++i) values[i] = values[i + 1] - values[i];
  values.pop_back();
  std::ranges::sort(values);
  return values[values.size() / 20] == values[values.size() / 3];
}

// By its distance, since a file, a frame and a list of findings each number rows their own way.
std::string row_above(Index distance) {
  return distance == 1 ? "the row above" : sentence("the row ", distance, " rows up");
}

}  // namespace

Repeats::Repeats(const Sheet& sample, const Profiles& profiles,
                 const Contradictions& contradictions, double dirt)
    : sample_rows_(static_cast<double>(sample.rows)) {
  std::vector<bool> determined(sample.width());
  for (const Dependency& dependency : contradictions.dependencies()) {
    if (!determined[dependency.determinant()]) determined[dependency.dependent()] = true;
  }
  for (Index c = 0; c < sample.width(); ++c) {
    if (!determined[c]) free_.push_back(c);
  }
  // Copies do not count against a key.
  KeyIndex seen;
  std::vector<Index> distinct;
  double copies = 0;
  for (Index row = 0; row < sample.usual_rows(); ++row) {
    if (seen.emplace(sample.keys[row], row) == row) {
      distinct.push_back(row);
    } else {
      ++copies;
    }
  }
  const double rows = std::max(static_cast<double>(sample.usual_rows()), 1.0);
  copy_rate_ = (copies + 1) / rows;
  max_odds_ = tempered(rarity_odds(copies / rows, kCopyHabit), kMaxCopyOdds);
  if (copies > 0)
    max_odds_ = tempered(max_odds_,
                         copies / (kNearMargin * chance_copies(sample, distinct, profiles) + 1e-9));

  for (Index c = 0; c < sample.width(); ++c) {
    std::vector<int32_t> counts(profiles[c].vocabulary().size());
    for (const Index row : distinct) {
      if (const int32_t level = sample.columns[c].levels[row]; level >= 0) ++counts[level];
    }
    const auto once = static_cast<double>(std::ranges::count(counts, 1));
    const auto twice = static_cast<double>(std::ranges::count(counts, 2));
    const double odds = rarity_odds((twice + 0.5) / once, kPairHabit + dirt) * once / rows;
    if (once < kMinKeyValues || odds < 1) continue;
    const bool quantity = profiles[c].is_quantity();
    if (!(quantity ? is_sequence(profiles[c].vocabulary()) : profiles[c].holds_codes())) {
      // Many rows may share a name or a description, so that counts only among many slips.
      if (const double crowd_odds = tempered(odds / kFarMore, kCrowdOddsPerDirt * dirt);
          !quantity && crowd_odds > 1)
        keys_.push_back({c, 0, crowd_odds});
      continue;
    }
    // A column is surely a key if chance would have repeated far more of its values.
    const double by_chance =
        quantity ? once : once * once / 2 * collision_chance(profiles[c].vocabulary());
    const double pair_odds = by_chance > kFarMore * (twice + 1) ? odds
                             : kFarMore * (by_chance + std::sqrt(by_chance)) > twice
                                 ? 0
                                 : odds * kSparseOdds;
    keys_.push_back({c, tempered(pair_odds, kMaxPairOdds), tempered(odds, kMaxCrowdOdds)});
  }
}

double Repeats::chance_of_row(const Sheet& sheet, Index row, const Profiles& profiles) const {
  double chance = 1;
  for (const Index c : free_) {
    const int32_t level = sheet.columns[c].levels[row];
    // The row and its copy do not count.
    if (level != kGap)
      chance *=
          (level < 0 ? 1 : std::max(profiles[c].vocabulary()[level].count - 1, 1)) / sample_rows_;
  }
  return chance;
}

std::vector<Repeats::Found> Repeats::judge(const Sheet& sheet, Index rows_done,
                                           const Profiles& profiles) {
  std::vector<Found> found;
  for (Index row = 0; row < sheet.rows; ++row)
    judge_row(sheet, row, rows_done + row, profiles, found);
  return found;
}

void Repeats::judge_row(const Sheet& sheet, Index row, Index position, const Profiles& profiles,
                        std::vector<Found>& found) {
  if (const Index first = rows_.first_with(sheet.keys[row], position); first != position) {
    const double rows = std::max(sample_rows_, static_cast<double>(position));
    const double by_chance = kDependence * rows * chance_of_row(sheet, row, profiles);
    found.push_back(
        {row,
         -1,
         {FindingKind::kRepeated, tempered(std::min(copy_rate_, 0.01) / by_chance, max_odds_),
          sentence("it is a copy of ", row_above(position - first))}});
    return;
  }
  for (const auto& [c, pair_odds, crowd_odds] : keys_) {
    const JudgedColumn& column = sheet.columns[c];
    const int32_t level = column.levels[row];
    if (level == kGap || level == kGarbled) continue;
    const Index first =
        values_.first_with(combined(column.vocabulary[column.entries[row]].meaning, c), position);
    if (first == position) continue;
    const bool crowd = level >= 0 && profiles[c].vocabulary()[level].count >= kCrowd;
    found.push_back({row,
                     c,
                     {FindingKind::kRepeated, crowd ? crowd_odds : pair_odds,
                      sentence(row_above(position - first), " has it too, and hardly any other ",
                               profiles[c].name(), " repeats")}});
  }
}

}  // namespace askance::checking
