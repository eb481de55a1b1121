#pragma once

#include <functional>

#include "compute/thread_pool.h"
#include "table/schema.h"

namespace askance {

// Shares a prediction among the columns, by Shapley values from sampled permutations (Štrumbelj and
// Kononenko, 2014). Each background row is turned into the row that is explained, a column at a
// time and in an order of its own, and each column is credited with the change that it makes. So
// the parts add up exactly to the prediction, less the background's mean prediction.
class Attributor {
 public:
  // Writes a number for each row of a tile of a `WordedTable`'s cells. It may be any function.
  using Predict = std::function<void(In<double> cells, double* out)>;

  Attributor() = default;
  // Makes up to `count` rows, spread evenly over the order of the given rows' predictions, so that
  // the background's mean is near the mean of all. Each takes its cells from several rows with like
  // predictions (data swapping), so a model file reveals no row.
  Attributor(In<double> cells, const Schema& schema, const Predict& predict, Index count);

  double baseline(const Predict& predict) const;
  // `row` is (cells, 1), and `parts` gets an entry for each used column.
  void explain(double* parts, In<double> row, const Schema& schema, const Predict& predict) const;

  void serialize(const Node& node, const Schema& schema);

 private:
  Matrix<double> background_;  // (cells, rows)
};

// Permutation importances, as a share for each of the schema's columns. `change` measures how far
// the predictions of `cells` have moved once some columns are taken from `others`. A wide table's
// columns are swapped in blocks, and only the blocks that matter most are halved, so that the
// number of predictions is bounded. The columns of a block that stays whole share its importance.
std::vector<double> permutation_importances(In<double> cells, In<double> others,
                                            const Schema& schema,
                                            const std::function<double(In<double> swapped)>& change,
                                            ThreadPool& pool);

}  // namespace askance
