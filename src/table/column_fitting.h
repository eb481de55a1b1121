#pragma once

#include "askance/census.h"
#include "table/column_model.h"

namespace askance {

bool lists(const std::vector<std::string>& names, const std::string& name);

// The rows of the table, or of the one that it is a sample of.
inline Index whole_rows(const Table& table) {
  return table.census() != nullptr ? table.census()->rows() : table.rows();
}

// The rows of each level as it is written, up to the limit of levels.
LevelIndex count_levels(const Table& table, const Column& column);

// A census of texts as one of the values that they spell.
ColumnCensus census_of_values(const ColumnCensus& texts, const ColumnFormat& format);

// Decides what a column of the training table holds, and learns its statistics.
ColumnModel fit_column(const Table& table, const Table& sample, Index position,
                       const ColumnOptions& options, bool supervised);

}  // namespace askance
