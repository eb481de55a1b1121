#pragma once

#include "check/column_profile.h"
#include "compute/random.h"
#include "compute/thread_pool.h"

namespace askance::checking {

// An approximate functional dependency: rows that share the determinant's value, a group, nearly
// always share the dependent's. Any other value x, in m of a group's n rows, is either
//   a slip        P(m | mean = slip rate * n * q(x)), or
//   legitimate    alpha * q(x) * n / (m (n - m)), by Ewens's sampling formula for a small alpha.
// Slips are scattered, and legitimate second values cluster, so expectation-maximisation can
// estimate both rates. q is how often other groups have x as an exception.
class Dependency {
 public:
  struct Group {
    // The commonest level, and the rows with it, with any level, and with a gap.
    int32_t usual = -1, agreeing = 0, rows = 0, gaps = 0;
    float second_values = 0;
  };

  Dependency(Index determinant, Index dependent, const Sheet& sheet, const Profiles& profiles,
             double dirt);

  Index determinant() const { return determinant_; }
  Index dependent() const { return dependent_; }
  // The chance that the table means this to hold, rather than to be a mere tendency.
  double trust() const { return trust_; }
  const Group& group(int32_t level) const { return groups_[level]; }
  // The chance that a group's usual value is the true one of a row whose own is wrong.
  double usual_chance(const Group& group) const;
  // The odds that a row with these two levels, where the second is not the usual one, has a slip.
  double odds_against(int32_t group, int32_t level) const;
  // The odds that a gap in this group is a lost value.
  double gap_odds(const Group& group) const;
  // Whether the row is of a sort that has other values throughout, as one customer has other
  // prices.
  bool excuses(const Sheet& sheet, Index row) const;
  // How often a row has an exception.
  double exception_rate() const { return exception_rate_; }

 private:
  struct Pair {
    int32_t group, level, count = 0, normal_count = 0;
    float slip_chance = 0;
  };

  void count(const Sheet& sheet);
  void weigh(const Sheet& sheet, const std::vector<Index>& exceptions);
  void find_excuses(const Sheet& sheet, const Profiles& profiles);
  void estimate(const std::vector<Index>& exceptions);
  double slip_odds(const Pair& pair, bool counted) const;

  Index determinant_, dependent_;
  double dirt_;
  bool has_normal_;
  // The dependent's level for the number 0, if any.
  int32_t zero_;
  std::vector<Group> groups_;
  KeyIndex positions_, excuses_;
  std::vector<Index> excusing_columns_;
  std::vector<Pair> pairs_;
  // For each level of the dependent, its share of the rows and the groups where it is an exception.
  std::vector<float> shares_, exception_groups_;
  // The share of the errors of a guess that remain with the determinant.
  double left_ = 1;
  // The commonest level's share, and the mean over the groups of their shares of exceptions.
  double top_share_ = 1, group_rate_ = 0;
  double compared_ = 0, exceptions_ = 0, chances_ = 0, slip_rate_ = 0, alpha_ = 0, trust_ = 0,
         exception_rate_ = 0;
};

// The strongest few determinants of each column.
std::vector<Dependency> find_dependencies(const Sheet& sheet, const Profiles& profiles, double dirt,
                                          Random random, ThreadPool& pool);

}  // namespace askance::checking
