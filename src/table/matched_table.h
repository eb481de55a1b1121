#pragma once

#include "compute/matrix.h"
#include "table/cell_reader.h"

namespace askance {

class Schema;

// Refuses two columns of one name.
std::unordered_map<std::string_view, const Column*> by_name(const Table& table);

// A table whose columns were matched to a schema. Both must outlive it.
class MatchedTable {
 public:
  // `own` says that this is the training table.
  MatchedTable(const Schema& schema, Table table, bool own = false);

  Index rows() const { return table_.rows(); }
  Index columns() const { return std::ssize(readers_); }
  bool own() const { return own_; }
  const Table& table() const { return table_; }
  // (used columns, count), in scratch memory
  View<double> cells(Index first, Index count) const;
  // One used column, at the given rows or at all.
  std::vector<double> column(Index u, std::vector<Index> rows) const;
  std::vector<double> column(Index u) const;

 private:
  Table table_;
  std::vector<CellReader> readers_;
  bool own_;
};

}  // namespace askance
