#pragma once

#include "askance/check.h"

namespace askance::checking {

// One piece of evidence against a cell.
struct Suspicion {
  FindingKind kind = FindingKind::kOutlier;
  double odds = 0;
  std::string reason;
  std::string expected;
  // The chance that `expected` is exactly right, if the cell is wrong.
  double expected_chance = 0;
  // The chance that this is the wrong one, of several cells that cannot all be right.
  double blame = 1;

  // Where the blame is split, the likeliest cell is listed if the row is surely wrong.
  bool listed() const { return odds > 5 || odds * (2 * blame - 1) > 1; }
  double confidence() const;
  // The rest of the row says what the cell should be.
  void supply(std::string value, double chance);
  // Adds independent evidence against the same cell.
  void merge(Suspicion other);
};

// Below these odds, evidence is not worth its words.
inline constexpr double kMinOdds = 0.05;

// The suspicions against the cells of a run of rows. Column -1 is the row as a whole.
class Suspicions {
 public:
  Suspicions(Index first_row, Index rows, Index columns)
      : first_row_(first_row), columns_(columns + 1), positions_(rows * columns_, -1) {}

  // Null if there is none.
  Suspicion* at(Index row, Index column);
  bool listed(Index row, Index column) {
    const Suspicion* found = at(row, column);
    return found != nullptr && found->listed();
  }
  void add(Index row, Index column, Suspicion suspicion);

 private:
  Index first_row_, columns_;
  std::vector<int32_t> positions_;
  std::vector<Suspicion> all_;
};

// For reasons: a text in quotes, cut short if it is long, and "1 row" or "1,204 rows".
std::string in_quotes(std::string_view text);
std::string counted(double count, std::string_view noun);
// "all 12 rows" or "11 of 12 rows"
std::string some_of(double some, double count, std::string_view noun);

}  // namespace askance::checking
