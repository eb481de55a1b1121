#include "models/regressor/trials.h"

#include <unordered_set>

#include "table/row_groups.h"

namespace askance {
namespace {

constexpr Index kEntityCells = Index{1} << 21;

std::vector<Trial> probes(std::vector<Split> splits, std::span<const uint64_t> keys,
                          const RegressorRecipe& recipe, Random random) {
  std::vector<Trial> trials;
  for (Split& split : splits) {
    const Index rows = std::ssize(split.training);
    if (rows < recipe.min_probe_rows) continue;
    const Index stopping = std::max<Index>(recipe.held_out * rows / std::ssize(keys), 1);
    split.held_out.resize(std::min(std::ssize(split.held_out), recipe.max_tested));
    trials.push_back({split_within(split.training, keys, stopping, random), split.held_out});
  }
  return trials;
}

}  // namespace

Frontier blank_frontier(const Schema& schema, const MatchedTable& table,
                        std::span<const uint64_t> keys, bool named_groups,
                        const RegressorRecipe& recipe, Random random) {
  if (table.rows() < recipe.min_probe_rows) return {};
  const ScratchScope scope;
  std::vector<Index> sample = random.choose(kEntityCells / schema.used_count(), table.rows());
  std::unordered_set<uint64_t> seen;
  std::erase_if(sample, [&](Index row) { return !named_groups && !seen.insert(keys[row]).second; });
  const MatchedTable distinct(schema, table.table().select(std::move(sample)));
  return {ordering_column(schema, table),
          find_entities(schema, distinct.cells(0, distinct.rows()), !named_groups)};
}

ByRelation<std::vector<Trial>> plan_trials(const Frontier::Marks& marks,
                                           std::span<const uint64_t> keys,
                                           const RegressorRecipe& recipe, Random random) {
  ByRelation<std::vector<Trial>> trials;
  for (Split& split : group_splits(keys, recipe.folds, recipe.held_out, random.fork(0)))
    trials[Relation::kAlike].push_back({std::move(split), {}});
  trials[Relation::kNewEntity] =
      probes(entity_splits(marks.keys, recipe.entity_splits, recipe.entity_share, random.fork(1)),
             keys, recipe, random.fork(2));
  trials[Relation::kLater] = probes(backtests(marks.times, recipe.backtest_origins, random.fork(3)),
                                    keys, recipe, random.fork(4));
  return trials;
}

}  // namespace askance
