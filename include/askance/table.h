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

/// A column whose cell `i` is `cells[i * stride]`. A gap is NaN, or a negative code.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::kNumber;
  /// Values or, for categories and text, positions in `levels`.
  std::variant<const double*, const float*, const int32_t*> cells;
  Index stride = 1;
  std::vector<std::string> levels;
  /// Keeps the cells alive. Without it, they must outlive the table.
  std::shared_ptr<const void> owner;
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
  /// Text or categories. An empty string is a gap.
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

 private:
  Index rows_;
  bool named_;
  std::shared_ptr<std::vector<Column>> columns_;
  std::shared_ptr<const std::vector<Index>> selection_;
  std::shared_ptr<const Census> census_;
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
  Index gaps = 0;
  /// A category's levels, the most frequent first.
  std::vector<std::string> levels;
  /// How many training rows have each level.
  std::vector<Index> counts;
};

}  // namespace askance
