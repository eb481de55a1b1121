#pragma once

#include "check/contradictions.h"

namespace askance::checking {

// The first row with each key, in bounded memory. Once it is full, the oldest keys make way.
class FirstRows {
 public:
  explicit FirstRows(Index max_slots = Index{1} << 23) : max_slots_(max_slots) {}
  // `row` itself, if the key is new.
  Index first_with(uint64_t key, Index row);

 private:
  struct Slot {
    uint64_t key = 0;
    Index row = -1;
  };

  Index max_slots_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

// A key for the row as it is written. Its copies have the same one.
uint64_t row_key(const Sheet& sheet, Index row);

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
