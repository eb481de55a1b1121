#pragma once

#include "models/detector/column_warp.h"
#include "models/detector/local_gp.h"

namespace askance {

// One view of the rows: a warp of each feature, a linear metric, and inducing points in two levels.
// A row goes to its nearest coarse cell, whose GP has the points in and just around that cell. So
// the points follow a large table's fine structure, and the cost of a row stays fixed.
class Group {
 public:
  Group() = default;
  Group(ColumnWarp warp, double weight) : warp_(std::move(warp)), weight_(weight) {}

  const ColumnWarp& warp() const { return warp_; }
  // Whitens by the shrunk covariance within `clusters` clusters, or not at all if that is zero, and
  // then scales so that the squared lengthscale is half of the total variance.
  void fit_metric(In<float> rows, Index clusters, Random random, ThreadPool& pool);

  void place_in_cells(In<float> rows, Random random, ThreadPool& pool);
  // One cell whose noise is so large that only well-populated regions count as known.
  void place_robustly(In<float> rows, Random random, ThreadPool& pool);

  // Adds the weighted score of each column of `rows` (features, n).
  void add_scores(float* out, In<float> rows) const;

  void serialize(const Node& node, Index features);

 private:
  void transform(View<float> out, In<float> rows, float* changes) const;
  Matrix<float> transform_all(In<float> rows, ThreadPool& pool) const;
  void build_gps(ThreadPool& pool);

  ColumnWarp warp_;
  double weight_ = 1;
  double noise_ = 0;
  double local_share_ = 0;
  Matrix<float> metric_;  // lower triangular, or one row for a diagonal
  Matrix<float> cells_;
  Matrix<float> points_;
  std::vector<Index> counts_;
  std::vector<LocalGp> gps_;
};

}  // namespace askance
