#include "trees/grower.h"

#include <queue>

#include "compute/scratch.h"

namespace askance {
namespace {

struct OpenLeaf {
  Proposal proposal;
  uint32_t node;
  Index depth;
  std::span<int32_t> rows;

  bool operator<(const OpenLeaf& other) const {
    return std::pair(proposal.gain, other.node) < std::pair(other.proposal.gain, node);
  }
};

// Stable and without branches. Returns how many go left.
size_t partition(std::span<int32_t> rows, const Proposal& proposal, int32_t* spare) {
  const auto [cut, bins, gain] = proposal;
  size_t left = 0;
  size_t right = 0;
  for (const int32_t row : rows) {
    const size_t goes_right = cut.goes_right(bins[row]) ? 1 : 0;
    rows[left] = spare[right] = row;
    left += 1 - goes_right;
    right += goes_right;
  }
  std::copy_n(spare, right, rows.data() + left);
  return left;
}

}  // namespace

GrownTree grow_tree(CutFinder& finder, std::span<int32_t> rows, Index max_depth, Index max_leaves) {
  const ScratchScope scope;
  int32_t* spare = scratch<int32_t>(1, std::ssize(rows))[0];
  max_leaves = std::min(max_leaves, Tree::kMaxNodes / 2);
  GrownTree grown{{.nodes = {{}}}, {rows}};
  Tree& tree = grown.tree;
  std::priority_queue<OpenLeaf> open;
  Index leaves = 1;
  const auto consider = [&](uint32_t node, Index parent, Index depth, std::span<int32_t> own) {
    if (depth >= max_depth || leaves >= max_leaves) return;
    const Proposal proposal = finder.find(node, parent, own);
    if (proposal.gain > 0) open.push({proposal, node, depth, own});
  };
  consider(0, -1, 0, rows);
  while (!open.empty() && leaves < max_leaves) {
    const OpenLeaf leaf = open.top();
    open.pop();
    ++leaves;
    const size_t count = partition(leaf.rows, leaf.proposal, spare);
    const std::span<int32_t> sides[] = {leaf.rows.first(count), leaf.rows.subspan(count)};
    const auto left = static_cast<uint32_t>(tree.nodes.size());
    tree.nodes[leaf.node] = {leaf.proposal.cut, left};
    tree.depth = std::max(tree.depth, leaf.depth + 1);
    for (const uint32_t side : {0U, 1U}) {
      tree.nodes.push_back({{}, left + side});
      grown.rows.emplace_back(sides[side]);
    }
    const uint32_t smaller = sides[0].size() <= sides[1].size() ? 0 : 1;
    for (const uint32_t side : {smaller, 1 - smaller})
      consider(left + side, leaf.node, leaf.depth + 1, sides[side]);
  }
  return grown;
}

std::vector<std::span<int32_t>> route_rows(const Tree& tree, In<uint8_t> bins,
                                           std::span<int32_t> rows) {
  const ScratchScope scope;
  int32_t* spare = scratch<int32_t>(1, std::ssize(rows))[0];
  std::vector<std::span<int32_t>> routed(tree.nodes.size());
  routed[0] = rows;
  for (Index node = 0; node < std::ssize(tree.nodes); ++node) {
    if (tree.is_leaf(node)) continue;
    const auto [cut, left] = tree.nodes[node];
    const size_t count = partition(routed[node], {cut, bins[cut.feature]}, spare);
    routed[left] = routed[node].first(count);
    routed[left + 1] = routed[node].subspan(count);
  }
  return routed;
}

}  // namespace askance
