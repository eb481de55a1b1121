#pragma once

#include "check/dependency.h"

namespace askance::checking {

// Holds rows to the table's dependencies, and blames each broken one on a cell.
//
// A cell that was swapped for another value has nothing to do with the rest of its row. So each
// dependency of its column that is broken speaks against it, and one that holds speaks for it. Its
// prior is how often the column, and that very value, were to blame in other rows.
class Contradictions {
 public:
  Contradictions() = default;
  Contradictions(const Sheet& sample, const Profiles& profiles, double dirt, Random random,
                 ThreadPool& pool);

  void judge(const Sheet& sheet, Index row, const Profiles& profiles, Suspicions& suspicions) const;
  // How much likelier the dependencies that hold in the row make it that this cell is right: at
  // least 1. They may be those alone where it is the dependent.
  double alibi(const Sheet& sheet, Index row, Index column, bool as_dependent = false) const;
  // Whether a dependency has many rows to judge this cell by.
  bool covers(const Sheet& sheet, Index row, Index column) const;
  const std::vector<Dependency>& dependencies() const { return dependencies_; }

 private:
  struct Breach {
    const Dependency* dependency;
    double odds;
  };
  struct Blame {
    Index column;
    double share;
    // The strongest breach that it explains, and the best of those where it is the dependent.
    Breach strongest;
    const Dependency* corrector;
  };

  std::vector<Breach> breaches_of(const Sheet& sheet, Index row) const;
  // Removes the breaches that the likeliest cell explains.
  Blame blame(const Sheet& sheet, Index row, std::vector<Breach>& breaches) const;
  double guilt(const Sheet& sheet, Index row, Index column,
               const std::vector<Breach>& breaches) const;
  void review(const Sheet& sheet, Index row, Index column, const Profiles& profiles,
              Suspicions& suspicions) const;

  std::vector<Dependency> dependencies_;
  // For each column: its dependencies in either role, and each level's rows and blamed rows.
  std::vector<std::vector<Index>> involving_;
  std::vector<std::vector<float>> counts_, blamed_;
  std::vector<double> blamed_totals_;
  double rows_ = 0;
};

}  // namespace askance::checking
