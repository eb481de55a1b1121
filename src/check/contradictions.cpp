#include "check/contradictions.h"

#include "check/odds.h"
#include "compute/require.h"

namespace askance::checking {
namespace {

constexpr int kBlameRounds = 2;
// How many blamed rows the prior is worth, for a column and for the values within it.
constexpr double kPriorBlamed = 2, kPriorValues = 10;
// People look a value up by its key more often than they type the key wrong and hit another.
constexpr double kDependentOdds = 1.5;
// The most that one dependency can say for or against a cell.
constexpr double kMaxLift = 50;
constexpr double kSureTrust = 0.9, kLargeGroup = 10;

int32_t level_at(const Sheet& sheet, Index row, Index column) {
  return sheet.columns[column].levels[row];
}

// The row's group, or null if no other row speaks for it.
const Dependency::Group* group_of(const Dependency& dependency, const Sheet& sheet, Index row) {
  const int32_t level = level_at(sheet, row, dependency.determinant());
  if (level < 0) return nullptr;
  const Dependency::Group& group = dependency.group(level);
  const bool own = group.usual == level_at(sheet, row, dependency.dependent());
  return group.agreeing > (own ? 1 : 0) ? &group : nullptr;
}

// "11 of 12 rows with zip 10012 have city 'New York'"
std::string rule_of(const Dependency& dependency, const Sheet& sheet, Index row,
                    const Profiles& profiles) {
  const ColumnProfile &from = profiles[dependency.determinant()],
                      &to = profiles[dependency.dependent()];
  const int32_t level = level_at(sheet, row, dependency.determinant());
  const Dependency::Group& group = dependency.group(level);
  return sentence(some_of(group.agreeing, group.rows + group.gaps, "row"), " with ", from.name(),
                  " ", from.shown(level), group.agreeing == 1 ? " has " : " have ", to.name(), " ",
                  to.shown(group.usual));
}

}  // namespace

Contradictions::Contradictions(const Sheet& sample, const Profiles& profiles, double dirt,
                               Random random, ThreadPool& pool)
    : dependencies_(find_dependencies(sample, profiles, dirt, random, pool)),
      involving_(sample.width()),
      counts_(sample.width()),
      blamed_(sample.width()),
      blamed_totals_(sample.width()),
      rows_(static_cast<double>(sample.rows)) {
  for (Index d = 0; d < std::ssize(dependencies_); ++d) {
    involving_[dependencies_[d].determinant()].push_back(d);
    involving_[dependencies_[d].dependent()].push_back(d);
  }
  for (Index c = 0; c < sample.width(); ++c) {
    if (involving_[c].empty()) continue;
    counts_[c] = blamed_[c] = std::vector<float>(profiles[c].vocabulary().size());
    for (const int32_t level : sample.columns[c].levels) {
      if (level >= 0) ++counts_[c][level];
    }
  }
  std::vector<std::pair<Index, std::vector<Breach>>> broken;
  for (Index row = sample.normal_rows; row < sample.rows; ++row) {
    if (auto breaches = breaches_of(sample, row); !breaches.empty())
      broken.emplace_back(row, std::move(breaches));
  }
  for (int round = 0; round < kBlameRounds; ++round) {
    std::vector<std::tuple<Index, int32_t, double>> blamed;
    for (auto [row, breaches] : broken) {
      while (!breaches.empty()) {
        const Blame found = blame(sample, row, breaches);
        // Only clear cases count, or the prior would teach itself.
        const double weight = chance_of(found.strongest.odds) * std::max(4 * found.share - 3, 0.0);
        blamed.emplace_back(found.column, level_at(sample, row, found.column), weight);
      }
    }
    std::ranges::fill(blamed_totals_, 0);
    for (std::vector<float>& levels : blamed_) std::ranges::fill(levels, 0);
    for (const auto& [column, level, weight] : blamed) {
      blamed_totals_[column] += weight;
      if (level >= 0) blamed_[column][level] += static_cast<float>(weight);
    }
  }
}

std::vector<Contradictions::Breach> Contradictions::breaches_of(const Sheet& sheet,
                                                                Index row) const {
  std::vector<Breach> breaches;
  for (const Dependency& dependency : dependencies_) {
    const int32_t level = level_at(sheet, row, dependency.dependent());
    const Dependency::Group* group = group_of(dependency, sheet, row);
    if (group == nullptr || level == group->usual || level == kGap || level == kGarbled) continue;
    const double odds =
        dependency.odds_against(level_at(sheet, row, dependency.determinant()), level);
    if (odds > kMinOdds && !dependency.excuses(sheet, row)) breaches.push_back({&dependency, odds});
  }
  return breaches;
}

double Contradictions::guilt(const Sheet& sheet, Index row, Index column,
                             const std::vector<Breach>& breaches) const {
  const int32_t level = level_at(sheet, row, column);
  const double share = (level < 0 ? 1 : counts_[column][level]) / rows_;
  const double again = level < 0 ? 0 : std::max(blamed_[column][level] - 1.0, 0.0);
  const double total = blamed_totals_[column];
  double guilt = (total + kPriorBlamed) * (again / share + kPriorValues) / (total + kPriorValues);
  // A value that no other row has is more often a slip than the common one beside it.
  if (share * rows_ < 1.5) guilt *= kDependentOdds;

  std::vector<std::pair<Index, double>> partners;
  bool dependent = false;
  for (const auto& [dependency, odds] : breaches) {
    const bool is_dependent = dependency->dependent() == column;
    if (!is_dependent && dependency->determinant() != column) continue;
    dependent |= is_dependent;
    const Index other = is_dependent ? dependency->determinant() : dependency->dependent();
    auto known = std::ranges::find(partners, other, &std::pair<Index, double>::first);
    if (known == partners.end()) known = partners.insert(known, {other, 1});
    known->second = std::max(
        known->second, 1 + chance_of(odds) * std::min(1 / dependency->exception_rate(), kMaxLift));
  }
  for (const auto& [other, lift] : partners) guilt *= lift;

  return guilt * (dependent ? kDependentOdds : 1) / alibi(sheet, row, column);
}

bool Contradictions::covers(const Sheet& sheet, Index row, Index column) const {
  return std::ranges::any_of(involving_[column], [&](Index d) {
    const Dependency& dependency = dependencies_[d];
    const Dependency::Group* group = group_of(dependency, sheet, row);
    return dependency.dependent() == column && dependency.trust() > kSureTrust &&
           group != nullptr && group->rows >= kLargeGroup;
  });
}

double Contradictions::alibi(const Sheet& sheet, Index row, Index column, bool as_dependent) const {
  double alibi = 1;
  for (const Index d : involving_[column]) {
    const Dependency& dependency = dependencies_[d];
    const Dependency::Group* group = group_of(dependency, sheet, row);
    if (as_dependent && dependency.dependent() != column) continue;
    if (group != nullptr && group->usual == level_at(sheet, row, dependency.dependent()))
      alibi = std::max(alibi,
                       std::min(rows_ / counts_[dependency.dependent()][group->usual], kMaxLift));
  }
  return alibi;
}

Contradictions::Blame Contradictions::blame(const Sheet& sheet, Index row,
                                            std::vector<Breach>& breaches) const {
  const Breach strongest = std::ranges::max(breaches, {}, &Breach::odds);
  const Index from = strongest.dependency->determinant(), to = strongest.dependency->dependent();
  const double share =
      chance_of(guilt(sheet, row, to, breaches) / guilt(sheet, row, from, breaches));
  Blame found{share >= 0.5 ? to : from, std::max(share, 1 - share), strongest, nullptr};
  double best = 0;
  std::erase_if(breaches, [&](const Breach& breach) {
    const bool dependent = breach.dependency->dependent() == found.column;
    if (dependent && breach.odds > best)
      std::tie(best, found.corrector) = std::pair(breach.odds, breach.dependency);
    return dependent || breach.dependency->determinant() == found.column;
  });
  return found;
}

// What the row says about a cell that is missing or suspect by itself.
void Contradictions::review(const Sheet& sheet, Index row, Index column, const Profiles& profiles,
                            Suspicions& suspicions) const {
  const int32_t level = level_at(sheet, row, column);
  Suspicion* suspicion = suspicions.at(row, column);
  if (suspicion == nullptr && level != kGap) return;
  const Dependency* best = nullptr;
  double chance = 0;
  for (const Index d : involving_[column]) {
    const Dependency& dependency = dependencies_[d];
    const Dependency::Group* group = group_of(dependency, sheet, row);
    if (group == nullptr || dependency.dependent() != column ||
        dependency.usual_chance(*group) <= chance)
      continue;
    std::tie(best, chance) = std::pair(&dependency, dependency.usual_chance(*group));
  }
  if (best == nullptr) return;
  const Dependency::Group& group = *group_of(*best, sheet, row);
  Suspicion filled{FindingKind::kMissing, 0, rule_of(*best, sheet, row, profiles),
                   profiles[column].vocabulary().text(group.usual), chance};
  if (level == kGap) {
    filled.reason.insert(0, "it is missing, while ");
    filled.odds = best->gap_odds(group);
    if (chance < 0.5 && !filled.listed()) return;
    if (suspicion != nullptr) {
      suspicion->supply(std::move(filled.expected), chance);
      suspicion->odds = std::max(filled.odds, suspicion->odds);
      suspicion->reason = std::move(filled.reason);
    } else {
      suspicions.add(row, column, std::move(filled));
    }
  } else if (filled.expected == suspicion->expected) {
    const double lift = std::min(rows_ / counts_[column][group.usual], kMaxLift);
    suspicion->odds = std::max(suspicion->odds, tempered(suspicion->odds * lift, 4 * kMaxLift));
    suspicion->expected_chance = 1 - (1 - chance) * (1 - suspicion->expected_chance);
  } else if (level == kGarbled && chance > std::max(suspicion->expected_chance, 0.5)) {
    suspicion->reason += "; " + filled.reason;
    suspicion->supply(std::move(filled.expected), chance);
  }
}

void Contradictions::judge(const Sheet& sheet, Index row, const Profiles& profiles,
                           Suspicions& suspicions) const {
  for (Index c = 0; c < sheet.width(); ++c) {
    if (!involving_[c].empty()) review(sheet, row, c, profiles, suspicions);
  }
  std::vector<Breach> breaches = breaches_of(sheet, row);
  while (!breaches.empty()) {
    const auto [column, share, strongest, corrector] = blame(sheet, row, breaches);
    const Dependency& shown = corrector != nullptr ? *corrector : *strongest.dependency;
    Suspicion found{FindingKind::kContradiction, strongest.odds,
                    rule_of(shown, sheet, row, profiles)};
    found.blame = share;
    if (corrector != nullptr) {
      const Dependency::Group& group = *group_of(shown, sheet, row);
      found.expected = profiles[column].vocabulary().text(group.usual);
      found.expected_chance = shown.usual_chance(group);
    } else {
      const JudgedColumn& other = sheet.columns[shown.dependent()];
      found.reason += ", and this one has " + in_quotes(other.vocabulary.text(other.entries[row]));
    }
    // A respelling that the row contradicts is no respelling: the value is one of its own, or it
    // is wrong in another way.
    if (Suspicion* earlier = suspicions.at(row, column); earlier != nullptr && earlier->listed()) {
      earlier->expected_chance *= 1 - found.confidence();
      if (corrector == nullptr) {
        earlier->odds *= std::max(shown.exception_rate(), 1 / kMaxLift);
        continue;
      }
    }
    suspicions.add(row, column, std::move(found));
  }
}

}  // namespace askance::checking
