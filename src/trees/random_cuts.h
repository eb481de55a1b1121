#pragma once

#include "compute/random.h"
#include "trees/grower.h"

namespace askance {

// The cuts of extremely randomised trees (Geurts, Ernst and Wehenkel, 2006): the best of a few
// random ones, each judged on the node's first rows. Deep trees have too few rows in a node to fill
// a whole histogram. The rows must be in random order.
class RandomCuts final : public CutFinder {
 public:
  struct Recipe {
    Index min_leaf_rows;
    // A node tries a cut for every few of its rows, between these two numbers of cuts.
    Index min_tries;
    Index max_tries;
  };

  RandomCuts(std::span<const BinnedFeature> features, std::span<const Gradient> gradients,
             Recipe recipe, Random random)
      : features_(features), gradients_(gradients), recipe_(recipe), random_(random) {}

  Proposal find(Index node, Index parent, std::span<const int32_t> rows) override;

 private:
  std::span<const BinnedFeature> features_;
  std::span<const Gradient> gradients_;
  Recipe recipe_;
  Random random_;
  uint64_t draws_ = 0;
  // Features that a node's ancestors cut on are likelier to matter than the rest.
  std::vector<Index> parents_;
  std::vector<Index> chosen_;
};

}  // namespace askance
