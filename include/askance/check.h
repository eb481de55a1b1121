#pragma once

#include "askance/model.h"

namespace askance {

enum class FindingKind {
  kUnreadable,     ///< TBC among numbers
  kSentinel,       ///< -999 for "unknown"
  kMissing,        ///< a gap where a value is to be expected
  kMisspelling,    ///< Lodnon
  kVariant,        ///< LONDON among London
  kFormat,         ///< (020) 7946-001 among (020) 7946-0018
  kContradiction,  ///< a city that is not its zip code's, or a total that is not its parts' sum
  kDecimalPoint,   ///< ten, a hundred or a thousand times too large or too small
  kSign,
  kUnit,      ///< pounds among kilograms
  kOutlier,   ///< far from what the row predicts, by no known slip
  kRepeated,  ///< a copy of an earlier row, or of its identifier
};

/// "unreadable", "decimal point" and so on.
std::string_view kind_name(FindingKind kind);

/// A cell that is probably wrong.
struct Finding {
  /// The position from 0, counted over all the parts that were checked.
  Index row = 0;
  /// The position among the checked table's columns, or -1 for a whole row that repeats.
  Index column = -1;
  FindingKind kind = FindingKind::kOutlier;
  /// The cell as text. Empty for a gap.
  std::string value;
  /// What it should be. Empty if the table does not say.
  std::string expected;
  /// The chance that the cell is wrong.
  double confidence = 0;
  /// The chance that it is wrong and that `expected` is exactly right. 0 for a mere estimate.
  double fix_confidence = 0;
  std::string reason;
  /// The same value in its column's usual form: without stray spaces, in Unicode's form NFC, or in
  /// its level's usual case. Empty if its form is right. Unlike `expected`, it is safe to write.
  std::string repaired;
};

/// Checks a table part by part, in memory that does not grow with the table.
class Checker {
 public:
  /// More rows than this are not used to learn from.
  static constexpr Index kSampleRows = 100'000;

  /// Learns from `sample`, which is the table or a uniform sample of it. With `normal` rows, those
  /// say what is usual, and the sample says how often cells slip.
  explicit Checker(const Table& sample, const std::optional<Table>& normal = {},
                   const ModelOptions& options = {}, const Runtime& runtime = {});
  Checker(Checker&&) noexcept;
  Checker& operator=(Checker&&) noexcept;
  ~Checker();

  /// The findings in the table's next rows, by row and then by column. They do not depend on how
  /// the table is cut into parts. One thread at a time may call this.
  std::vector<Finding> check_next(const Table& part, const Runtime& runtime = {});

  /// The next part is the table's first again.
  void restart();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The cells of a table that are probably wrong. It needs no labels.
std::vector<Finding> check(const Table& table, const std::optional<Table>& normal = {},
                           const ModelOptions& options = {}, const Runtime& runtime = {});

}  // namespace askance
