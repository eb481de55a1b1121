#pragma once

#include <span>

#include "trees/tree.h"

namespace askance {

// What a row asks of a tree: up to three outputs, each times the row's weight, and that weight. For
// boosting they are gradients and a Hessian. Sums of them are the entries of a histogram.
struct alignas(16) Gradient {
  static constexpr Index kOutputs = 3;

  float outputs[kOutputs] = {};
  float weight = 0;

  Gradient& operator+=(const Gradient& other) {
    for (Index k = 0; k < kOutputs; ++k) outputs[k] += other.outputs[k];
    weight += other.weight;
    return *this;
  }
  Gradient operator-(Gradient other) const {
    for (Index k = 0; k < kOutputs; ++k) other.outputs[k] = outputs[k] - other.outputs[k];
    other.weight = weight - other.weight;
    return other;
  }
  // The squared error that a leaf with these sums removes, under a ridge penalty.
  float explained(float ridge = 0) const {
    return (outputs[0] * outputs[0] + outputs[1] * outputs[1] + outputs[2] * outputs[2]) /
           (weight + ridge);
  }
};

struct BinnedFeature {
  uint16_t position;    // in the tiles that the tree will be asked about
  bool ordered;         // or else its bins are levels
  const uint8_t* bins;  // of every training row
};

// A node's best cut. With no gain, the node stays a leaf.
struct Proposal {
  Cut cut;
  const uint8_t* bins = nullptr;  // of the cut's feature
  float gain = 0;
};

// The way in which cuts are looked for.
class CutFinder {
 public:
  virtual ~CutFinder() = default;
  // `parent` is negative for the root. Of two children, the smaller is asked about first.
  virtual Proposal find(Index node, Index parent, std::span<const int32_t> rows) = 0;
};

// A leaf that may be split.
struct OpenNode {
  Index node;
  Index parent;  // negative for the root
  std::span<int32_t> rows;
};

// Looks for one cut that all the leaves of a level share.
class LevelCutFinder {
 public:
  virtual ~LevelCutFinder() = default;
  // Of two children, the smaller comes first. A leaf whose proposal has no gain is not split, and
  // is asked about again with the next level.
  virtual std::vector<Proposal> find_level(std::span<const OpenNode> level) = 0;
};

// A tree without values, and the training rows that reach each node.
struct GrownTree {
  Tree tree;
  std::vector<std::span<const int32_t>> rows;
};

// Splits the leaf with the most to gain, until none gains or there are `max_leaves`. Reorders
// `rows`, which the result refers to; only a leaf's are then still in their given order.
GrownTree grow_tree(CutFinder& finder, std::span<int32_t> rows, Index max_depth, Index max_leaves);

// The same for an oblivious tree, which asks the same question of all the rows at each level. One
// cut must serve many leaves, so it fits less noise.
GrownTree grow_oblivious_tree(LevelCutFinder& finder, std::span<int32_t> rows, Index max_depth);

// Reorders `rows`, which are columns of `bins`, and returns those that reach each node of `tree`.
std::vector<std::span<int32_t>> route_rows(const Tree& tree, In<uint8_t> bins,
                                           std::span<int32_t> rows);

}  // namespace askance
