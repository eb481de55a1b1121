#pragma once

#include "compute/thread_pool.h"
#include "trees/binning.h"
#include "trees/column_forest.h"

namespace askance {

// One forest for each column. To judge the training rows themselves, fit on each of `group_splits`.
class ColumnModels {
 public:
  ColumnModels() = default;
  // `cells` is (columns, n), in random order.
  ColumnModels(In<float> cells, std::span<const ColumnRole> roles, const ForestRecipe& recipe,
               Random random, ThreadPool& pool);

  bool empty() const { return forests_.empty(); }
  bool informed(Index column) const { return forests_[column].informed(); }
  // The column that says most about this one, or -1.
  Index main_predictor(Index column) const {
    return forests_[column].main_predictor(std::ssize(forests_));
  }

  // A tile's bins, in scratch memory, which serve every `predict`. Tiles of about 500 rows are the
  // fastest.
  View<uint8_t> bin(In<float> cells) const;
  // Of a column whose role is `predicted`.
  Expectation predict(Index column, In<float> cells, View<uint8_t> bins) const {
    return forests_[column].predict(column, cells, bins);
  }

  void serialize(const Node& node, Index columns);

 private:
  std::vector<Binning> binnings_;
  std::vector<ColumnForest> forests_;
};

}  // namespace askance
