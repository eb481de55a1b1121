#pragma once

#include "table/cell_reader.h"

namespace askance {

class Node;

// What a column of the training table was found to hold, by which later tables are read.
struct ColumnType : ColumnSummary {
  static constexpr Index kMaxRows = Index{1} << 48;

  LevelIndex level_index;

  bool used() const { return left_out.empty(); }
  bool is_category() const { return kind == ColumnKind::kCategory; }
  CellReader reader(const Column& column) const;

  void serialize(const Node& node);
};

}  // namespace askance
