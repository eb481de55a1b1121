#pragma once

#include <string_view>
#include <unordered_map>

#include "askance/table.h"

namespace askance {

/// What one column holds in all the rows that a census has seen.
struct ColumnCensus {
  std::string name;
  /// Of numbers, booleans and times.
  Index values = 0;
  double lowest = 0;
  double highest = 0;
  Index at_lowest = 0;
  Index at_highest = 0;
  Index unreadable = 0;
  /// Of text and categories.
  std::unordered_map<std::string, Index> levels;
  /// There were too many levels to keep, as in a column of identifiers.
  bool crowded = false;
};

/// The column statistics of a table that is seen one part at a time, on one machine or on many.
/// With a uniform sample of the rows it stands in for the table: see `Table::as_sample_of`.
class Census {
 public:
  Census() = default;
  /// Give the options that the fit will have.
  explicit Census(const Table& part, const ColumnOptions& options = {},
                  const Runtime& runtime = {});

  /// Both must have the same columns, unless one has no rows.
  void merge(const Census& other);

  Index rows() const { return rows_; }
  const std::vector<ColumnCensus>& columns() const { return columns_; }

  /// For another process of the same release.
  std::string to_bytes() const;
  static Census from_bytes(std::string_view bytes);

 private:
  void forget_crowded_columns();

  Index rows_ = 0;
  std::vector<ColumnCensus> columns_;
};

}  // namespace askance
