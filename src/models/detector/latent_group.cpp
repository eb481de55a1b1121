#include "models/detector/latent_group.h"

#include <numeric>
#include <optional>

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/encoder_rows.h"
#include "compute/product.h"
#include "gp/covariance.h"
#include "gp/kmeans.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMetricSample = 4096;
constexpr Index kWidestFullMetric = 200;
// Very wide tables get fewer clusters, which bounds the size of the model.
constexpr Index kMaxCentreEntries = Index{1} << 16;
constexpr Index kRobustRows = 2048;
constexpr double kJitter = 1e-5;
constexpr Index kTile = 64;
// The loader's limit on the entries of all the clusters' factors and points.
constexpr Index kMaxGpEntries = Index{1} << 27;

// Positions sorted by label, and where each label's run ends.
struct Buckets {
  Buckets(std::span<const Index> labels, Index count)
      : order(scratch_records<Index>(labels.size())), ends(scratch_records<Index>(count + 1)) {
    for (const Index label : labels) ++ends[label + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (Index i = 0; i < std::ssize(labels); ++i) order[ends[labels[i]]++] = i;
  }

  std::span<const Index> operator[](Index label) const {
    const Index first = label > 0 ? ends[label - 1] : 0;
    return order.subspan(first, ends[label] - first);
  }

  std::span<Index> order;
  std::span<Index> ends;
};

double total_variance(In<float> z) {
  double sum = 0;
  for (Index f = 0; f < z.rows; ++f) sum += std::pow(Extent(z.row(f)).deviation, 2);
  return sum;
}

Matrix<float> whitening(In<float> z, Index varying, Index rows, Index clusters, double shrinkage,
                        Random random, ThreadPool& pool) {
  const ScratchScope scope;
  const Clusters found = kmeans(z, std::clamp<Index>(rows / 10, 1, clusters), 3, random, pool);
  const View<float> residuals = scratch_copy(z);
  for (Index f = 0; f < z.rows; ++f) {
    for (Index i = 0; i < z.cols; ++i) residuals[f][i] -= found.centres[found.labels[i]][f];
  }
  const View<float> squares = squared_norms<float>(residuals);
  const auto n = static_cast<double>(z.cols);
  const double level =
      (dot<float>(squares) + 1e-4 * n * total_variance(z)) / static_cast<double>(varying) + 1e-12;
  if (z.rows > kWidestFullMetric) {
    for (float& square : squares.span())
      square = static_cast<float>(1 / std::sqrt(square / level + shrinkage));
    return Matrix<float>(squares);
  }
  const View<float> scatter = scratch<float>(z.rows, z.rows);
  multiply_symmetric(scatter, residuals, transposed(residuals), static_cast<float>(1 / level));
  const View<double> covariance = widened<float>(scatter);
  const View<double> inverse = scratch_like(covariance);
  add_to_diagonal(covariance,
                  shrinkage + 0.5 * static_cast<double>(varying) / static_cast<double>(rows));
  require(invert_cholesky(inverse, covariance), "the columns' values are too large to compare");
  return Matrix<float>(narrowed<float>(inverse));
}

}  // namespace

void LatentGroup::transform(View<float> out, In<float> rows, float* changes) const {
  const ScratchScope scope;
  const View<float> warped = metric_.rows == 1 ? out : scratch_like(out);
  warp_.apply(warped, rows, changes);
  if (metric_.rows == 1) return AffineRows<float>{out, out, metric_[0]}.run();
  multiply(out, lower(metric_), warped);
}

Matrix<float> LatentGroup::transform_all(In<float> rows, ThreadPool& pool) const {
  Matrix<float> z(rows.rows, rows.cols);
  pool.for_ranges(rows.cols, 4 * kTile, [&](Index first, Index count) {
    transform(z.col_range(first, count), rows.col_range(first, count), nullptr);
  });
  return z;
}

void LatentGroup::fit_metric(In<float> rows, Index clusters, double shrinkage, Random random,
                             ThreadPool& pool) {
  const In<float> sample = rows.left(std::min(rows.cols, kMetricSample));
  metric_ = Matrix<float>(1, rows.rows);
  fill<float>(metric_, 1);
  if (clusters > 0 && warp_.varying() > 0) {
    metric_ = whitening(transform_all(sample, pool), warp_.varying(), rows.cols, clusters,
                        shrinkage, random, pool);
  }
  const double variance = total_variance(transform_all(sample, pool));
  if (variance > 1e-20) rescale<float>(metric_, static_cast<float>(std::sqrt(2 / variance)));
}

void LatentGroup::place_in_clusters(In<float> rows, const EncoderRecipe& recipe, Random random,
                                    ThreadPool& pool) {
  const ScratchScope scope;
  noise_ = recipe.noise;
  change_distance_ = recipe.change_distance;
  jitter_ = kJitter;
  local_share_ = recipe.local_share;
  const Matrix<float> z = transform_all(rows, pool);
  const bool flat = z.cols <= recipe.max_flat_points;
  const Index clusters =
      flat ? 1
           : std::min({recipe.max_clusters, std::max<Index>(kMaxCentreEntries / z.rows, 2),
                       z.cols / recipe.points_a_cluster});
  Clusters coarse = kmeans(z, clusters, 3, random.fork(0), pool);
  centres_ = std::move(coarse.centres);
  local_points_ = centres_.rows > 1 ? recipe.local_points : recipe.max_flat_points;
  const Buckets buckets(coarse.labels, centres_.rows);
  std::vector<Clusters> fine(centres_.rows);
  pool.for_each(centres_.rows, [&](Index cluster) {
    fine[cluster] = kmeans(pick_columns(z, buckets[cluster]),
                           flat ? recipe.max_flat_points : recipe.points_a_cluster, 2,
                           random.fork(1 + cluster), pool);
  });
  counts_.clear();
  for (const Clusters& part : fine)
    counts_.insert(counts_.end(), part.counts.begin(), part.counts.end());
  points_ = Matrix<float>(std::ssize(counts_), z.rows);
  Index first = 0;
  for (const Clusters& part : fine) {
    copy<float>(points_.row_range(first, part.centres.rows), part.centres);
    first += part.centres.rows;
  }
  build_gps(pool);
}

void LatentGroup::place_robustly(In<float> rows, const EncoderRecipe& recipe, Random random,
                                 ThreadPool& pool) {
  const Matrix<float> z = transform_all(rows.left(std::min(rows.cols, kRobustRows)), pool);
  Clusters found = kmeans(z, recipe.robust_points, 2, random, pool);
  local_points_ = recipe.robust_points;
  change_distance_ = recipe.change_distance;
  jitter_ = kJitter;
  noise_ = recipe.robust_noise * static_cast<double>(z.cols);
  centres_ = Matrix<float>(1, z.rows);
  points_ = std::move(found.centres);
  counts_ = std::move(found.counts);
  build_gps(pool);
}

// A cluster takes the points whose distance to it is least above that to their own cluster.
void LatentGroup::build_gps(ThreadPool& pool) {
  const ScratchScope scope;
  const View<float> margins = scratch<float>(centres_.rows, points_.rows);
  const View<float> least = scratch<float>(1, points_.rows);
  multiply<float>(margins, centres_, transposed(points_));
  SquaredDistances<float>{margins, least[0], squared_norms<float>(centres_)[0],
                          squared_norms<float>(points_)[0]}
      .run();
  add(margins, least.repeated(centres_.rows), -1);
  require(std::isfinite(dot<float>(margins)), "the inducing points are too far apart to compare");
  std::vector<std::optional<LocalGp>> built(centres_.rows);
  pool.for_each(centres_.rows, [&](Index cluster) {
    std::vector<Index> order(points_.rows);
    std::iota(order.begin(), order.end(), 0);
    const Index size = std::min(points_.rows, local_points_);
    std::ranges::nth_element(order, order.begin() + size - 1, {},
                             [&](Index m) { return std::pair(margins[cluster][m], m); });
    order.resize(size);
    std::ranges::sort(order);
    const View<float> points = scratch<float>(size, points_.cols);
    std::vector<Index> counts;
    for (Index i = 0; i < size; ++i) {
      copy<float>(points.row(i), points_.row(order[i]));
      counts.push_back(counts_[order[i]]);
    }
    built[cluster].emplace(points, counts, noise_, jitter_);
  });
  gps_.clear();
  for (std::optional<LocalGp>& gp : built) gps_.push_back(std::move(*gp));
}

void LatentGroup::add_scores(float* out, In<float> rows) const {
  const ScratchScope scope;
  const View<float> z = scratch_like(rows);
  const View<float> extra = scratch_zeros<float>(1, rows.cols);
  const std::span<Index> labels = scratch_records<Index>(rows.cols);
  for (Index first = 0; first < rows.cols; first += 2 * kTile) {
    const Index count = std::min(2 * kTile, rows.cols - first);
    transform(z.col_range(first, count), rows.col_range(first, count), extra[0] + first);
  }
  rescale(extra, static_cast<float>(change_distance_));
  if (centres_.rows > 1) find_nearest(labels.data(), centres_, z);
  const Buckets buckets(labels, centres_.rows);
  const View<float> sorted = centres_.rows > 1 ? pick_columns(z, buckets.order) : z;
  const View<float> sorted_extra = pick_columns(extra, buckets.order);
  const View<float> scores = scratch_like(extra);
  for (Index cluster = 0, first = 0; cluster < centres_.rows; ++cluster) {
    for (Index count = 0; first < buckets.ends[cluster]; first += count) {
      // A tile may be half as large again, so that a cluster does not end in a sliver.
      const Index left = buckets.ends[cluster] - first;
      count = 2 * left <= 3 * kTile ? left : kTile;
      gps_[cluster].score(scores[0] + first, sorted.col_range(first, count),
                          sorted_extra[0] + first, static_cast<float>(local_share_));
    }
  }
  for (Index i = 0; i < rows.cols; ++i)
    out[buckets.order[i]] += static_cast<float>(weight_) * scores[0][i];
}

void LatentGroup::serialize(const Node& node, Index features) {
  warp_.serialize(node, features);
  node.bounded("weight", weight_, 0, 1);
  node.bounded("noise", noise_, 0, 1e9);
  node.bounded("local_share", local_share_, 0, 1);
  node.bounded("local_points", local_points_, 1, limits::kInducingPoints);
  node.bounded("change_distance", change_distance_, 0, 1e6);
  node.bounded("jitter", jitter_, 0, 1);
  node.tensor("metric", metric_, -1, features);
  node.tensor("centres", centres_, -1, features);
  node.tensor("points", points_, -1, features);
  node.field("counts", counts_);
  require((metric_.rows == 1 || metric_.rows == features) && centres_.rows >= 1 &&
              points_.rows >= centres_.rows && points_.rows == std::ssize(counts_) &&
              points_.rows <= limits::kInducingPoints &&
              centres_.rows * std::min(local_points_, points_.rows) * (local_points_ + features) <=
                  kMaxGpEntries &&
              std::ranges::all_of(counts_, [](Index count) { return count > 0; }),
          "the model file is damaged: the sizes of its encoder do not add up");
  if (!node.loading()) return;
  ThreadPool pool({.threads = 1});
  build_gps(pool);
}

}  // namespace askance
