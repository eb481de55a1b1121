#include "models/detector/neighbour_view.h"

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "compute/view_rows.h"
#include "gp/kmeans.h"
#include "store/archive.h"

namespace askance {
namespace {

// Differences below a tenth of a deviation hardly count, and none counts for more than a hundred.
constexpr float kNumberGain = 10;
constexpr float kNumberCap = 1000;
// Two levels are about a deviation apart.
constexpr float kLevelDistance = 11;
// Lists overlap, so that a row near the edge of one still finds its neighbours.
constexpr Index kListsARow = 3;
constexpr Index kMaxNeighbours = 16;

}  // namespace

NeighbourView::NeighbourView(const Variables& variables, In<float> values,
                             const NeighbourRecipe& recipe, ThreadPool& pool)
    : metric_(kRows, values.rows) {
  if (recipe.kept_share == 0) return;
  const ScratchScope scope;
  for (Index v = 0; v < values.rows; ++v) {
    const bool level = variables[v].levels > 0;
    metric_[kGain][v] = !variables[v].judged ? 0 : level ? kLevelDistance : kNumberGain;
    metric_[kCap][v] = level ? kLevelDistance : kNumberCap;
  }
  const auto share = static_cast<Index>(recipe.kept_share * static_cast<double>(values.cols));
  const Index count =
      std::min({std::max(share, 16 * recipe.neighbours), recipe.max_rows, values.cols});
  rows_ = Matrix<float>(values.rows, count);
  transpose<float>(rows_, queries(values.left(count)));
  neighbours_ = std::min(recipe.neighbours, count);
  list_size_ = count <= 2 * recipe.list_size ? count : recipe.list_size;
  pivots_ = list_size_ == count ? 1 : ceil_div(kListsARow * count, list_size_);
  build_lists(pool);
}

View<float> NeighbourView::queries(In<float> values) const {
  const View<float> out = scratch<float>(values.cols, values.rows);
  transpose(out, values);
  const float* gains = metric_[kGain];
  for (Index i = 0; i < out.rows; ++i) {
    float* row = out[i];
    for (Index v = 0; v < out.cols; ++v) row[v] = std::isnan(row[v]) ? 0 : gains[v] * row[v];
  }
  return out;
}

void NeighbourView::build_lists(ThreadPool& pool) {
  lists_.resize(pivots_);
  pool.for_each(pivots_, [&](Index p) {
    const View<float> pivot = scratch<float>(1, rows_.rows);
    const View<float> distances = scratch<float>(1, rows_.cols);
    transpose<float>(pivot, rows_.col_range(p, 1));
    LogDistances<float>{distances[0], rows_, pivot[0], metric_[kCap]}.run();
    // Bits of floats that are not negative sort as the floats do, and as integers even if forged.
    std::vector<uint64_t> order(rows_.cols);
    for (Index m = 0; m < rows_.cols; ++m)
      order[m] =
          uint64_t{std::bit_cast<uint32_t>(distances[0][m])} << 32 | static_cast<uint64_t>(m);
    std::ranges::nth_element(order, order.begin() + list_size_ - 1);
    std::vector<Index> nearest(list_size_);
    for (Index m = 0; m < list_size_; ++m) nearest[m] = static_cast<uint32_t>(order[m]);
    lists_[p] = Matrix<float>(pick_columns(rows_, nearest));
  });
}

void NeighbourView::score(float* out, In<float> values) const {
  if (lists_.empty()) return;
  const ScratchScope scope;
  const View<float> asked = queries(values);
  const View<float> distances = scratch<float>(1, std::max(pivots_, list_size_));
  // Rows are taken list by list, which keeps each list in the cache.
  std::vector<std::vector<Index>> rows_of_list(pivots_);
  for (Index i = 0; i < asked.rows; ++i) {
    LogDistances<float>{distances[0], rows_.left(pivots_), asked[i], metric_[kCap]}.run();
    float least = 0;
    SumOfLeast<float>{&least, distances.left(pivots_), 1}.run();
    rows_of_list[std::find(distances[0], distances[0] + pivots_ - 1, least) - distances[0]]
        .push_back(i);
  }
  for (Index p = 0; p < pivots_; ++p) {
    for (const Index i : rows_of_list[p]) {
      LogDistances<float>{distances[0], lists_[p], asked[i], metric_[kCap]}.run();
      SumOfLeast<float>{out + i, distances.left(list_size_), neighbours_}.run();
      out[i] /= static_cast<float>(neighbours_);
    }
  }
}

void NeighbourView::serialize(const Node& node, Index variables, ThreadPool& pool) {
  node.bounded("neighbours", neighbours_, 0, kMaxNeighbours);
  if (neighbours_ == 0) return;
  node.tensor("metric", metric_, kRows, variables);
  node.tensor("rows", rows_, variables);
  node.bounded("list_size", list_size_, neighbours_, rows_.cols);
  // The lists may take a few times the rows' room, and no more.
  node.bounded("pivots", pivots_, 1, std::min(rows_.cols, 16 * rows_.cols / list_size_));
  if (node.loading()) build_lists(pool);
}

}  // namespace askance
