#include "train/executor.h"

#include <numeric>

#include "compute/optimiser_rows.h"
#include "compute/scratch.h"

namespace askance {
namespace {

// Each shard costs a pass over the gradient, so beyond the first few it must have two tiles.
constexpr Index kFreeShards = 4;
constexpr Index kTilesAShard = 2;
constexpr Index kMaxShards = 64;
constexpr Index kMaxShardBytes = Index{1} << 30;
constexpr Index kDrainRun = 4096;

}  // namespace

template <class T>
Executor<T>::Executor(Objective<T>& objective, Index batch)
    : objective_(objective),
      learned_(objective.parameters().learned().cols),
      total_(1, learned_ + objective.parameters().sums_size()) {
  const Index tiles = ceil_div(batch, objective.tile_rows());
  const Index affordable = std::max<Index>(1, kMaxShardBytes / (total_.cols * Index{sizeof(T)}));
  const Index shards =
      std::min({tiles, affordable, std::clamp(tiles / kTilesAShard, kFreeShards, kMaxShards)});
  shards_ = Matrix<T>(shards, total_.cols);
  values_.resize(shards);
}

template <class T>
double Executor<T>::evaluate(std::span<const Index> rows, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  if (!objective_.prepare(pool)) return std::numeric_limits<double>::quiet_NaN();
  const Index batch = std::ssize(rows);
  const Index size = objective_.tile_rows();
  pool.for_each(shards_.rows, [&](Index shard) {
    double value = 0;
    for (Index first = shard * size; first < batch; first += shards_.rows * size) {
      const ScratchScope tile_scope;
      const Tile tile{rows.subspan(first, std::min(size, batch - first)), first, batch, random,
                      &pool};
      value += objective_.accumulate(tile, split(shards_.row(shard)));
    }
    values_[shard] = value;
  });
  pool.for_ranges(total_.cols, kDrainRun, [&](Index first, Index count) {
    DrainInto<T>{total_.col_range(first, count), shards_.col_range(first, count)}.run();
  });
  return std::accumulate(values_.begin(), values_.end(), objective_.finish(pool, gradient()));
}

template class Executor<float>;
template class Executor<double>;

}  // namespace askance
