#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "askance/runtime.h"

namespace askance {

enum class ColumnKind {
  kNumber,
  kBoolean,  ///< 0 or 1
  kCategory,
  kTime,  ///< seconds since 1970-01-01
  kText,  ///< Askance decides whether this holds categories, numbers or identifiers
};

enum class DateOrder { kUnknown, kDayFirst, kMonthFirst, kYearFirst };

/// The narrowest form that holds every value of a column. Clock times and durations are numbers.
enum class ValueLayout { kDecimal, kWhole, kClock, kDuration, kDate, kDateTime, kZonedDateTime };

/// How a column's text is read. A fit works it out, and the model applies it to later tables.
struct ColumnFormat {
  /// `kText` is not decided yet.
  ColumnKind kind = ColumnKind::kText;
  ValueLayout layout = ValueLayout::kDecimal;
  /// "." or ",", or empty if no cell has shown it.
  std::string decimal;
  DateOrder date_order = DateOrder::kUnknown;
  /// The currency, percent sign or unit beside the numbers.
  std::string unit;
  /// Words and numbers that mean missing here, beside the usual ones such as N/A.
  std::vector<std::string> missing;
  /// Usual words for missing that are levels here, as NA is beside EU.
  std::vector<std::string> literal;

  bool operator==(const ColumnFormat&) const = default;
};

/// A column whose cell `i` is `cells[i * stride]`. A missing cell is NaN, or a negative code.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::kNumber;
  /// Values or, for categories and text, positions in `levels`.
  std::variant<const double*, const float*, const int32_t*> cells;
  Index stride = 1;
  std::vector<std::string> levels;
  /// Keeps the cells alive. Without it, they must outlive the table.
  std::shared_ptr<const void> owner;
  /// How the cells were written, if that is known. Nothing is then guessed.
  std::optional<ColumnFormat> format;
};

/// The cells of one column that should be values and are not, such as TBC among numbers.
struct UnreadableCells {
  std::string column;
  Index count = 0;
  Index first_row = 0;
  std::string first_text;
};

class Census;

/// The input of every model. A model matches columns by name, or by position when either the
/// training table or this one came from `from_rows`.
class Table {
 public:
  explicit Table(Index rows, bool named = true);

  /// Borrows a row-major array. Its columns are called x0, x1 and so on.
  static Table from_rows(const double* values, Index rows, Index columns);
  static Table from_rows(const float* values, Index rows, Index columns);

  Table& add(Column column);
  /// Numbers, booleans or times.
  Table& add(std::string name, std::vector<double> values, ColumnKind kind = ColumnKind::kNumber);
  /// Text or categories. An empty string is missing.
  Table& add(std::string name, const std::vector<std::string>& values,
             ColumnKind kind = ColumnKind::kText);

  /// The given rows of this table, without copying a cell.
  Table select(std::vector<Index> rows) const;

  /// Marks these rows as a uniform sample of a larger table. A fit then takes each column's range,
  /// gaps and levels from the census of that table.
  Table as_sample_of(Census census) const;
  /// Null unless this is such a sample.
  const Census* census() const { return census_.get(); }

  Index rows() const { return rows_; }
  bool named() const { return named_; }
  const std::vector<Column>& columns() const { return *columns_; }
  /// Where a row lies in the columns' cells.
  Index source_row(Index row) const { return selection_ ? (*selection_)[row] : row; }

  /// What models have met so far in this table and its selections, and treated as missing.
  std::vector<UnreadableCells> unreadable_cells() const;
  /// For whoever reads the cells. Any thread may call it.
  void note_unreadable(const Column& column, Index source_row) const;

 private:
  struct UnreadableLog;

  Index rows_;
  bool named_;
  std::shared_ptr<std::vector<Column>> columns_;
  std::shared_ptr<const std::vector<Index>> selection_;
  std::shared_ptr<const Census> census_;
  std::shared_ptr<UnreadableLog> unreadable_;
};

/// Overrides of what Askance would guess about columns.
struct ColumnOptions {
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
};

/// What a fitted model made of one column of its training table.
struct ColumnSummary {
  std::string name;
  ColumnKind kind = ColumnKind::kNumber;
  /// Why the model does not use the column. Empty if it does.
  std::string left_out;
  /// How many training rows have no value.
  Index gaps = 0;
  /// A category's levels, the most frequent first.
  std::vector<std::string> levels;
  /// How many training rows have each level.
  std::vector<Index> counts;
  /// How many of `gaps` are cells that could not be read.
  Index unreadable = 0;
  ColumnFormat format;
};

}  // namespace askance
