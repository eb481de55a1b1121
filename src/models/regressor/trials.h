#pragma once

#include "models/regressor/frontier.h"
#include "models/regressor/recipe.h"

// Which rows a Regressor holds out, for each way in which a new row can relate to the training
// rows.
namespace askance {

// Finds the time column and the entities. Where the groups are named, the folds already keep them
// apart, so none is looked for among the traits.
Frontier blank_frontier(const Schema& schema, const MatchedTable& table,
                        std::span<const uint64_t> keys, bool named_groups,
                        const RegressorRecipe& recipe, Random random);

// A probe stops on random rows among its own, as the real copies do, and so shares their faults.
ByRelation<std::vector<Trial>> plan_trials(const Frontier::Marks& marks,
                                           std::span<const uint64_t> keys,
                                           const RegressorRecipe& recipe, Random random);

}  // namespace askance
