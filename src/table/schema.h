#pragma once

#include "compute/random.h"
#include "compute/thread_pool.h"
#include "table/column_model.h"
#include "table/matched_table.h"

namespace askance {

// The columns of a training table, and where each one's features lie.
class Schema {
 public:
  Schema() = default;
  // `target` is standardised, or empty. A model that takes `tokens` learns about levels and words
  // by itself, and needs no target here.
  Schema(const Table& table, const ColumnOptions& options, std::span<const float> target,
         Random random, ThreadPool& pool, bool tokens = false);

  const std::vector<ColumnModel>& columns() const { return columns_; }
  // The columns that the model uses, as positions in `columns()`.
  const std::vector<Index>& used() const { return used_; }
  const ColumnModel& used_column(Index u) const { return columns_[used_[u]]; }
  Index used_count() const { return std::ssize(used_); }
  Index first_feature(Index u) const { return first_feature_[u]; }
  const std::vector<Index>& first_features() const { return first_feature_; }
  Index features() const { return first_feature_.back(); }
  // Where a column's words lie among the rows of a `WordedTable`'s cells, and how many rows it has.
  Index first_word_row(Index u) const { return used_count() + first_slot_[u]; }
  Index cell_rows() const { return first_word_row(used_count()); }
  Index rows() const { return rows_; }
  bool named() const { return named_; }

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
  std::vector<Index> first_slot_;
  Index rows_ = 0;
  bool named_ = false;
};

}  // namespace askance
