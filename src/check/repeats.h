#pragma once

#include "check/contradictions.h"
#include "check/first_rows.h"

namespace askance::checking {

// Finds copies of a row, and identifiers that repeat, where that cannot be chance.
class Repeats {
 public:
  struct Found {
    Index row, column;
    Suspicion suspicion;
  };

  Repeats() = default;
  Repeats(const Sheet& sample, const Profiles& profiles, const Contradictions& contradictions,
          double dirt);

  // The table's next rows, after `rows_done`.
  std::vector<Found> judge(const Sheet& sheet, Index rows_done, const Profiles& profiles);

  void forget() { rows_ = values_ = FirstRows(); }

 private:
  struct Key {
    Index column;
    // Against the second row with a value, and against a value that many rows have.
    double pair_odds, crowd_odds;
  };

  void judge_row(const Sheet& sheet, Index row, Index position, const Profiles& profiles,
                 std::vector<Found>& found);
  double chance_of_row(const Sheet& sheet, Index row, const Profiles& profiles) const;

  // The columns that no other one determines.
  std::vector<Index> free_;
  std::vector<Key> keys_;
  double sample_rows_ = 0, copy_rate_ = 0, max_odds_ = 0;
  FirstRows rows_, values_;
};

}  // namespace askance::checking
