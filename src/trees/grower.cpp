#include "trees/grower.h"

#include <array>
#include <queue>

#include "compute/scratch.h"

namespace askance {
namespace {

struct OpenLeaf {
  Proposal proposal;
  Index node;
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

// Gives a leaf two children, and returns them, the smaller first.
std::array<OpenNode, 2> split(GrownTree& grown, Index node, std::span<int32_t> rows,
                              const Proposal& proposal, int32_t* spare) {
  const size_t count = partition(rows, proposal, spare);
  const Index left = std::ssize(grown.tree.nodes);
  std::array<OpenNode, 2> children{
      {{left, node, rows.first(count)}, {left + 1, node, rows.subspan(count)}}};
  grown.tree.nodes[node] = {proposal.cut, static_cast<uint32_t>(left)};
  for (const OpenNode& child : children) {
    grown.tree.nodes.push_back({{}, static_cast<uint32_t>(child.node)});
    grown.rows.emplace_back(child.rows);
  }
  if (children[0].rows.size() > children[1].rows.size()) std::swap(children[0], children[1]);
  return children;
}

}  // namespace

GrownTree grow_tree(CutFinder& finder, std::span<int32_t> rows, Index max_depth, Index max_leaves) {
  const ScratchScope scope;
  int32_t* spare = scratch<int32_t>(1, std::ssize(rows))[0];
  max_leaves = std::min(max_leaves, Tree::kMaxNodes / 2);
  GrownTree grown{{.nodes = {{}}}, {rows}};
  std::priority_queue<OpenLeaf> open;
  Index leaves = 1;
  const auto consider = [&](const OpenNode& leaf, Index depth) {
    if (depth >= max_depth || leaves >= max_leaves) return;
    const Proposal proposal = finder.find(leaf.node, leaf.parent, leaf.rows);
    if (proposal.gain > 0) open.push({proposal, leaf.node, depth, leaf.rows});
  };
  consider({0, -1, rows}, 0);
  while (!open.empty() && leaves < max_leaves) {
    const OpenLeaf leaf = open.top();
    open.pop();
    ++leaves;
    grown.tree.depth = std::max(grown.tree.depth, leaf.depth + 1);
    for (const OpenNode& child : split(grown, leaf.node, leaf.rows, leaf.proposal, spare))
      consider(child, leaf.depth + 1);
  }
  return grown;
}

GrownTree grow_oblivious_tree(LevelCutFinder& finder, std::span<int32_t> rows, Index max_depth) {
  const ScratchScope scope;
  int32_t* spare = scratch<int32_t>(1, std::ssize(rows))[0];
  GrownTree grown{{.nodes = {{}}}, {rows}};
  std::vector<OpenNode> level = {{0, -1, rows}};
  for (Index depth = 0; depth < max_depth; ++depth) {
    const std::vector<Proposal> proposals = finder.find_level(level);
    std::vector<OpenNode> next;
    for (size_t i = 0; i < level.size(); ++i) {
      if (!(proposals[i].gain > 0)) {
        next.push_back(level[i]);
        continue;
      }
      for (const OpenNode& child : split(grown, level[i].node, level[i].rows, proposals[i], spare))
        next.push_back(child);
      grown.tree.depth = depth + 1;
    }
    level = std::move(next);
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
