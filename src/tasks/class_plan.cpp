#include "tasks/class_plan.h"

namespace askance {
namespace {

constexpr Index kSmallTable = 2000;
// Beyond this, the rows that a fold leaves out are hardly missed, and time matters more.
constexpr Index kLargeTable = 20'000;

// Without subsampling, and free to isolate single rows: they find exact rules. Held-out rows give
// them little weight where that overfits.
BoostingRecipe sharp_trees(Index rows) {
  BoostingRecipe recipe = BoostingRecipe::for_rows(rows);
  recipe.patience = 60;
  recipe.min_leaf_rows = 1;
  recipe.ridge = 0.5F;
  recipe.row_share = recipe.feature_share = 1;
  return recipe;
}

// An oblivious tree learns less than a free one, so it takes larger steps.
BoostingRecipe oblivious_trees(Index rows) {
  BoostingRecipe recipe = sharp_trees(rows);
  recipe.oblivious = true;
  recipe.rate = 0.1F;
  recipe.max_depth = rows <= kLargeTable ? 6 : 8;
  recipe.max_thresholds = 255;
  return recipe;
}

}  // namespace

ClassPlan::ClassPlan(Index rows, Effort effort) {
  const bool fast = effort == Effort::kFast;
  const bool thorough = effort == Effort::kThorough;
  folds = fast ? (rows <= kSmallTable ? 5 : 3) : (rows <= kLargeTable || thorough ? 10 : 5);
  const Index training = rows - rows / folds;
  const Index batch = rows <= kSmallTable ? 128 : 256;
  // Past 25,000 rows the steps stop growing: the trees then carry most of the weight.
  const auto passes = [&](Index count) {
    return std::clamp<Index>(count * training / batch, 200, 100 * count);
  };

  trees = {{"boosted trees", fast ? BoostingRecipe::for_rows(training) : sharp_trees(training)}};
  if (fast) trees[0].recipe.rate = 0.1F;
  if (!fast) trees.push_back({"oblivious trees", oblivious_trees(training)});

  // Heavy dropout keeps it from memorising a rare class, but needs more steps than a fast fit has.
  const ClassNetworkRecipe network{.layers = fast ? 2 : 3,
                                   .units = thorough ? 128 : 64,
                                   .embedding_width = 4,
                                   .dropout = fast ? 0.1 : 0.3,
                                   .decay = 0.2};
  const Index network_passes = fast ? 10 : (thorough ? 80 : 50);
  networks = {
      {"network", network, {.steps = passes(network_passes), .batch = batch}},
      {"linear", {.decay = 0.2}, {.steps = passes(fast ? 5 : 15), .batch = batch, .rate = 0.02}}};
}

}  // namespace askance
