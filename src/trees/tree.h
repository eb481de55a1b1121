#pragma once

#include <cstdint>
#include <vector>

#include "compute/matrix.h"

namespace askance {

class Node;

// A row goes left if its bin lies from `low` to `low + width`, counted modulo 256. That one test is
// a threshold with the missing cells on either side, or a single level.
struct Cut {
  uint16_t feature = 0;
  uint8_t low = 0;
  uint8_t width = 255;

  bool goes_right(uint8_t bin) const { return static_cast<uint8_t>(bin - low) > width; }
};

// A decision tree on binned features.
struct Tree {
  static constexpr Index kMaxNodes = 1 << 16;
  static constexpr Index kMaxFeatures = 1 << 16;
  static constexpr Index kMaxDepth = 64;
  // Up to this many leaves, a row's place fits in a byte, and many rows descend in vector lanes.
  static constexpr Index kFastLeaves = 256;

  // The right child follows the left. A leaf sends every row left, to itself.
  struct Branch {
    Cut cut;
    uint32_t left = 0;
  };

  bool is_leaf(Index node) const { return nodes[node].left == node; }
  // The node at which each column of `bins` (features, n) ends.
  void find_leaves(uint32_t* leaves, In<uint8_t> bins) const;

  std::vector<Branch> nodes;  // the root first, and a parent before its children
  Index depth = 0;
  // The same number for each node, one node after another. Their meaning is the owner's.
  std::vector<float> values;
};

// Stores trees on `features` features, with `width` values for each node.
void serialize_trees(const Node& node, std::vector<Tree>& trees, Index features, Index width);

}  // namespace askance
