#pragma once

#include "table/cell_reader.h"

namespace askance {

class Node;

// What a column of the training table was found to hold, by which later tables are read.
struct ColumnType : ColumnSummary {
  static constexpr Index kMaxRows = Index{1} << 48;

  LevelIndex level_index;
  // By `folded_level`, the commonest level of each spelling.
  LevelIndex folded_index;
  // Whether text is a level just as it is written, with no word for missing and no variants.
  bool exact_levels = false;

  bool used() const { return left_out.empty(); }
  bool is_category() const { return kind == ColumnKind::kCategory; }
  // Values, or positions among `levels`. An unseen level is `levels.size()`.
  CellReader reader(const Column& column) const { return reader(column, format); }
  // With the format of a later table.
  CellReader reader(const Column& column, const ColumnFormat& written) const;
  void index_levels();

  void serialize(const Node& node);
};

void serialize(const Node& node, ColumnFormat& format);

}  // namespace askance
