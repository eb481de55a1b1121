#pragma once

#include "compute/random.h"
#include "compute/thread_pool.h"
#include "trees/binning.h"
#include "trees/boosting_tables.h"

namespace askance {

struct BoostingData {
  In<float> features;                   // (features, rows), with NaN for a missing cell
  std::span<const float> targets;       // numbers, or the positions of classes
  std::span<const float> weights = {};  // all one if empty
  Index classes = 0;  // zero for the squared loss; otherwise the logistic or the softmax loss
  // Scores to improve on, (outputs, rows), which predict() leaves out. Without them the booster
  // starts from the best constant, which predict() includes.
  In<float> start = {};
  // The features whose cells are positions of levels, the most frequent first.
  std::span<const Index> categories = {};
};

struct BoostingRecipe {
  // Larger trees for more rows.
  static BoostingRecipe for_rows(Index rows);

  // The share of its Newton step that a tree takes. Smaller ones gain little, at a cost in trees.
  float rate = 0.05F;
  Index max_trees = 2000;
  // Growth stops after this many trees that did not lower the stopping rows' loss.
  Index patience = 40;
  Index max_leaves = 31;
  // Prediction takes a step for each level of a tree's deepest leaf.
  Index max_depth = 8;
  Index min_leaf_rows = 5;
  // Added to a leaf's curvature, and shared among the outputs as that is. It keeps a leaf of few or
  // well-fitted rows near zero.
  float ridge = 3;
  // Each tree draws its own rows, features and thresholds, which saves time and averages out noise.
  double row_share = 0.8;
  double feature_share = 0.6;
  Index max_features = 128;
  Index max_thresholds = 64;
  // Oblivious trees (Prokhorenkova et al., 2018) have `max_depth` levels, whatever `max_leaves` is.
  bool oblivious = false;
  // For a number, Huber's loss: an error pulls no harder than one of this many mean absolute
  // errors, and the absolute error stops the growth. Zero is the squared loss.
  float huber_reach = 0;
};

// Gradient-boosted trees (Friedman, 2001) with Newton steps. A leaf holds a step for every class,
// so the number of trees does not grow with the classes.
class Booster {
 public:
  Booster() = default;
  // Keeps the trees that did best on the `stopping` rows, or all `max_trees` if there are none. It
  // runs on the calling thread; `pool` is asked whether to go on.
  Booster(const BoostingData& data, std::span<const Index> training,
          std::span<const Index> stopping, const BoostingRecipe& recipe, Random random,
          ThreadPool& pool);

  // One for a number or for two classes, whose score is the second's log-odds.
  Index outputs() const { return std::ssize(constant_); }
  Index trees() const { return std::ssize(trees_); }
  // (outputs, n) from (features, n).
  void predict(View<float> scores, In<float> features) const;

  void serialize(const Node& node, Index features);

 private:
  friend class BoostingRun;

  // Derives what `predict` needs from the trees.
  void prepare();
  // To `sums`, which is (n, outputs) without padding.
  void add_leaves(float* sums, In<uint8_t> bins) const;

  std::vector<float> constant_;
  std::vector<Binning> binnings_;
  std::vector<Tree> trees_;
  std::vector<Index> used_;  // the features that any tree asks about
  std::optional<DecisionTables> tables_;
};

}  // namespace askance
