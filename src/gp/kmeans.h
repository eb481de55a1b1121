#pragma once

#include <vector>

#include "compute/random.h"
#include "compute/thread_pool.h"

namespace askance {

struct Clusters {
  Matrix<float> centres;      // (clusters, features)
  std::vector<Index> counts;  // all positive
  std::vector<Index> labels;  // of each point
};

// k-means++ and Lloyd's iterations on `points` (features, n), which must be in random order: seeds
// come from the first of them. There are fewer clusters if there are fewer distinct points.
Clusters kmeans(In<float> points, Index clusters, Index iterations, Random random,
                ThreadPool& pool);

// Sets labels[c] to the nearest of the centres to point c.
void find_nearest(Index* labels, In<float> centres, In<float> points);

// The given columns of `points`, in scratch memory.
View<float> pick_columns(In<float> points, std::span<const Index> picks);

}  // namespace askance
