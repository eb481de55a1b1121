#pragma once

#include "compute/random.h"
#include "compute/team.h"
#include "table/column_model.h"

namespace askance {

// The columns of a training table, and where each one's features lie.
class Schema {
 public:
  Schema() = default;
  // `target` is standardised, or empty.
  Schema(const Table& table, const ColumnOptions& options, std::span<const float> target,
         Random random, Team& team);

  const std::vector<ColumnModel>& columns() const { return columns_; }
  // The columns that the model uses, as positions in `columns()`.
  const std::vector<Index>& used() const { return used_; }
  const ColumnModel& used_column(Index u) const { return columns_[used_[u]]; }
  Index used_count() const { return std::ssize(used_); }
  Index first_feature(Index u) const { return first_feature_[u]; }
  Index features() const { return first_feature_.back(); }
  Index rows() const { return rows_; }
  bool named() const { return named_; }

  // A reader for each used column of another table.
  std::vector<CellReader> match(const Table& table) const;

  // From cells (used columns, n) to features. See ColumnModel::encode.
  template <class T>
  void encode(In<double> cells, View<T> features, Index own_first) const {
    for (Index u = 0; u < used_count(); ++u) {
      const Index width = first_feature_[u + 1] - first_feature_[u];
      used_column(u).encode(cells[u], features.row_range(first_feature_[u], width), own_first);
    }
  }

  void serialize(const Node& node);

 private:
  void lay_out();

  std::vector<ColumnModel> columns_;
  std::vector<Index> used_;
  std::vector<Index> first_feature_;
  Index rows_ = 0;
  bool named_ = false;
};

// A table whose columns were matched to a schema. Both must outlive it.
class MatchedTable {
 public:
  // `own` says that this is the training table.
  MatchedTable(const Schema& schema, Table table, bool own = false)
      : table_(std::move(table)), readers_(schema.match(table_)), own_(own) {}

  Index rows() const { return table_.rows(); }
  bool own() const { return own_; }
  const Table& table() const { return table_; }
  // (used columns, count), in scratch memory
  View<double> cells(Index first, Index count) const;

 private:
  Table table_;
  std::vector<CellReader> readers_;
  bool own_;
};

// A key for each row of a tile of cells. Equal rows have equal keys.
void hash_rows(uint64_t* keys, In<double> cells);

}  // namespace askance
