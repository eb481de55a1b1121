#pragma once

#include <span>

#include "compute/random.h"

// The one place that decides which rows are held out. Rows with the same key stay together.
namespace askance {

// Positions of rows, each list in random order.
struct Split {
  std::vector<Index> training;
  std::vector<Index> held_out;
};

// The fold of one key, for rows that are seen one at a time. Folds are even only on average.
inline Index fold_of(uint64_t key, Index folds, Random random = {}) {
  return random.fork(static_cast<Index>(key)).below(folds);
}

// Group k-fold cross-validation. The groups are shuffled by a hash of their keys, and each split
// holds out the next `held_out` rows or so. If `folds * held_out` reaches the number of rows, each
// row is held out once. Neither side is ever empty, so few groups give fewer splits, and a single
// group is split by row.
std::vector<Split> group_splits(std::span<const uint64_t> keys, Index folds, Index held_out,
                                Random random);

// Rolling-origin backtests (Tashman, 2000). Split k trains on the rows up to the quantile
// `origins[k]` of their times, and holds out those up to the next origin, or the end. A row without
// a time always trains. A split that ties would leave empty is dropped.
std::vector<Split> backtests(std::span<const double> times, std::span<const double> origins,
                             Random random);

// Holds out whole entities. `entities` has a key for each row in each of some columns. Each split
// takes about `share` of the rows, in even parts by whole keys of each column, and other keys than
// the splits before it. A split that would leave fewer rows to train on than it holds out is
// dropped.
std::vector<Split> entity_splits(const std::vector<std::vector<uint64_t>>& entities, Index count,
                                 double share, Random random);

// Divides some of the rows once more, as the first of `group_splits` would. `keys` is of all rows.
Split split_within(std::span<const Index> rows, std::span<const uint64_t> keys, Index held_out,
                   Random random);

// Systematic resampling: `count` of the rows in random order, each about as often as its weight is
// of the total. If the weights are all equal, the rows come back as they are.
std::vector<Index> resample(std::span<const Index> rows, std::span<const double> weights,
                            Index count, Random random);

// How long the latest rows took to arrive, or infinity if these times cannot order the rows. Of
// several time columns, the one with the least says when a row was recorded: it ends sharply at the
// present, while dates of birth and of expiry peter out.
double recent_span(std::span<const double> times);

}  // namespace askance
