#pragma once

#include "models/detector/column_warp.h"
#include "models/detector/local_gp.h"
#include "models/detector/recipe.h"

namespace askance {

// A group of latent dimensions: a warp of each feature, a linear metric, and inducing points in two
// levels. A row goes to its nearest coarse cluster, whose GP has the points in and just around that
// cluster. So the points follow a large table's fine structure, and the cost of a row stays fixed.
class LatentGroup {
 public:
  LatentGroup() = default;
  LatentGroup(ColumnWarp warp, double weight) : warp_(std::move(warp)), weight_(weight) {}

  // Whitens by the shrunk covariance within `clusters` clusters, or not at all if that is zero, and
  // then scales so that the squared lengthscale is half of the total variance.
  void fit_metric(In<float> rows, Index clusters, double shrinkage, Random random,
                  ThreadPool& pool);

  void place_in_clusters(In<float> rows, const EncoderRecipe& recipe, Random random,
                         ThreadPool& pool);
  // One cluster whose noise is so large that only well-populated regions count as known.
  void place_robustly(In<float> rows, const EncoderRecipe& recipe, Random random, ThreadPool& pool);

  // Adds the weighted score of each column of `rows` (features, n).
  void add_scores(float* out, In<float> rows) const;

  // The inducing points that stand for one training row each.
  Index stored_rows() const { return std::ranges::count(counts_, 1); }

  void serialize(const Node& node, Index features);

 private:
  void transform(View<float> out, In<float> rows, float* changes) const;
  Matrix<float> transform_all(In<float> rows, ThreadPool& pool) const;
  void build_gps(ThreadPool& pool);

  ColumnWarp warp_;
  double weight_ = 1;
  double noise_ = 0;
  double jitter_ = 0;
  double local_share_ = 0;
  double change_distance_ = 0;
  Index local_points_ = 0;
  Matrix<float> metric_;  // lower triangular, or one row for a diagonal
  Matrix<float> centres_;
  Matrix<float> points_;
  std::vector<Index> counts_;
  std::vector<LocalGp> gps_;
};

}  // namespace askance
