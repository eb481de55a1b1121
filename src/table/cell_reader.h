#pragma once

#include <bit>
#include <functional>
#include <limits>
#include <string_view>
#include <unordered_map>

#include "askance/table.h"

namespace askance {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// A cell that should be a value and is not, such as TBC among numbers, or an infinity. It is a NaN,
// so that whatever does not ask treats it as missing.
inline constexpr double kUnreadable = std::bit_cast<double>(uint64_t{0x7ff8'4000'0000'0000});
inline bool is_unreadable(double cell) {
  return std::bit_cast<uint64_t>(cell) == std::bit_cast<uint64_t>(kUnreadable);
}

using LevelIndex = std::unordered_map<std::string, Index>;

inline bool is_coded(const Column& column) {
  return std::holds_alternative<const int32_t*>(column.cells);
}

inline bool holds_values(ColumnKind kind) {
  return kind != ColumnKind::kCategory && kind != ColumnKind::kText;
}

// The name of the level that a number or a piece of text stands for. Empty if it is missing.
std::string level_name(double value, ColumnKind kind);
std::string level_name(std::string_view text);

// "row 4 (index 3)"
std::string row_name(Index source_row);

// Reads a column as doubles, however it is stored: a value, kMissing or kUnreadable. The column
// must outlive the reader.
class CellReader {
 public:
  using LevelPosition = std::function<double(const std::string& level)>;

  // Values. Text is read by the column's own format or, without one, as plain numbers.
  explicit CellReader(const Column& column);
  CellReader(const Column& column, const ColumnFormat& format);
  // Positions among `levels`; an unseen level is `levels.size()`.
  CellReader(const Column& column, const LevelIndex& levels);
  // `position_of` is asked about each level name that is not empty.
  CellReader(const Column& column, LevelPosition position_of);
  // A coded column, with the cell that each code stands for.
  CellReader(const Column& column, std::vector<double> cell_of_each_code)
      : column_(&column), by_code_(std::move(cell_of_each_code)) {}

  void read(const Table& table, Index first, Index count, double* out) const;

  // Calls visit(cell) for every row.
  template <class Visit>
  void scan(const Table& table, const Visit& visit) const {
    constexpr Index kRun = 1024;
    double cells[kRun];
    for (Index first = 0; first < table.rows(); first += kRun) {
      const Index count = std::min(kRun, table.rows() - first);
      read(table, first, count, cells);
      for (Index i = 0; i < count; ++i) visit(cells[i]);
    }
  }

 private:
  double position_of(const std::string& level) const;

  const Column* column_;
  LevelPosition level_position_;
  std::vector<double> by_code_;    // infinite for an unreadable text
  std::vector<double> sentinels_;  // numbers that mean missing
};

// How many of the table's rows have each of a coded column's levels.
std::vector<Index> count_codes(const Table& table, const Column& column);

}  // namespace askance
