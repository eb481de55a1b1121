#include "gp/kmeans.h"

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "gp/covariance.h"

namespace askance {
namespace {

constexpr Index kCandidatesASeed = 32;
// Only the last iteration needs every point.
constexpr Index kRowsACentre = 128;
constexpr Index kTile = 128;

// A position drawn in proportion to the weights; negative if they are all zero.
Index draw_weighted(In<float> weights, Random& random) {
  constexpr Index kRun = 64;
  const ScratchScope scope;
  const Index runs = ceil_div(weights.cols, kRun);
  const View<float> sums = scratch_zeros<float>(1, runs);
  // The caller pads the weights with zeros to whole runs.
  AddRowDots<float>{sums[0], In<float>{weights.data, runs, kRun, kRun}}.run();
  double rest = random.uniform() * dot<float>(sums);
  const auto walk = [&](std::span<const float> parts) {
    Index last = -1;
    for (Index i = 0; i < std::ssize(parts); ++i) {
      if (!(parts[i] > 0)) continue;
      if (rest < parts[i]) return i;
      rest -= parts[i];
      last = i;
    }
    return last;
  };
  const Index run = walk(sums.span());
  return run < 0 ? run : run * kRun + walk({weights.data + run * kRun, kRun});
}

Matrix<float> seeds(In<float> points, Index clusters, Random random) {
  const ScratchScope scope;
  const View<float> centres = scratch<float>(clusters, points.rows);
  const View<float> distances = scratch_zeros<float>(1, points.cols + 64).left(points.cols);
  fill(distances, INFINITY);
  Index count = 0;
  for (Index pick = 0; pick >= 0 && count < clusters; pick = draw_weighted(distances, random)) {
    transpose(centres.row(count), points.col_range(pick, 1));
    KeepNearer<float>{distances[0], points, centres[count++]}.run();
  }
  return Matrix<float>(centres.top(count));
}

// Moves each centre to the mean of its points, and drops those that have none.
void recentre(Clusters& clusters, In<float> points, ThreadPool& pool) {
  std::vector<Index> counts(clusters.centres.rows);
  for (const Index label : clusters.labels) ++counts[label];
  std::vector<Index> renamed(counts.size());
  clusters.counts.clear();
  for (size_t m = 0; m < counts.size(); ++m) {
    renamed[m] = std::ssize(clusters.counts);
    if (counts[m] > 0) clusters.counts.push_back(counts[m]);
  }
  for (Index& label : clusters.labels) label = renamed[label];
  clusters.centres = Matrix<float>(std::ssize(clusters.counts), points.rows);
  pool.for_ranges(points.rows, 16, [&](Index first, Index count) {
    const View<double> sums = scratch_zeros<double>(count, clusters.centres.rows);
    for (Index f = 0; f < count; ++f) {
      for (Index i = 0; i < points.cols; ++i) sums[f][clusters.labels[i]] += points[first + f][i];
      for (Index m = 0; m < sums.cols; ++m) {
        clusters.centres[m][first + f] =
            static_cast<float>(sums[f][m] / static_cast<double>(clusters.counts[m]));
      }
    }
  });
}

}  // namespace

void find_nearest(Index* labels, In<float> centres, In<float> points) {
  const ScratchScope scope;
  const View<float> norms = squared_norms<float>(centres);
  const View<float> distances = scratch<float>(centres.rows, kTile);
  const View<float> best = scratch<float>(2, kTile);
  for (Index first = 0; first < points.cols; first += kTile) {
    const Index count = std::min(kTile, points.cols - first);
    multiply(distances.left(count), centres, points.col_range(first, count), -2);
    ColumnMinima<float>{best[0], best[1], distances.left(count), norms[0]}.run();
    for (Index i = 0; i < count; ++i) labels[first + i] = static_cast<Index>(best[1][i]);
  }
}

View<float> pick_columns(In<float> points, std::span<const Index> picks) {
  const View<float> out = scratch<float>(points.rows, std::ssize(picks));
  for (Index f = 0; f < out.rows; ++f) {
    const float* source = points[f];
    std::ranges::transform(picks, out[f], [source](Index pick) { return source[pick]; });
  }
  return out;
}

Clusters kmeans(In<float> points, Index clusters, Index iterations, Random random,
                ThreadPool& pool) {
  clusters = std::min(clusters, points.cols);
  Clusters found;
  found.centres =
      seeds(points.left(std::min(points.cols, kCandidatesASeed * clusters)), clusters, random);
  if (found.centres.rows < clusters) {
    // These are all the distinct points, or nearly, and a sample would lose the rare ones.
    found.centres = seeds(points, clusters, random);
    iterations = 1;
  }
  for (Index i = 0; i < iterations; ++i) {
    const In<float> seen =
        i + 1 < iterations ? points.left(std::min(points.cols, kRowsACentre * clusters)) : points;
    found.labels.resize(seen.cols);
    pool.for_ranges(seen.cols, 4 * kTile, [&](Index first, Index count) {
      find_nearest(&found.labels[first], found.centres, seen.col_range(first, count));
    });
    recentre(found, seen, pool);
  }
  return found;
}

}  // namespace askance
