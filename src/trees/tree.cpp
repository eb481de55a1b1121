#include "trees/tree.h"

#include "compute/scratch.h"
#include "compute/tree_rows.h"
#include "store/archive.h"

namespace askance {
namespace {

// A step waits for two loads, so this many rows descend side by side to keep the processor busy.
constexpr Index kAbreast = 12;
// Asking every cut of every row, a vector at a time, beats following each row's own path from this
// many rows on.
constexpr Index kMinVectorRows = 128;
constexpr uint32_t kByte = 256;
constexpr const char* kDamaged = "the model file is damaged: a tree is not whole";

template <Index kRows>
void descend(uint32_t* leaves, const Tree& tree, const uint8_t* bins, Index stride) {
  const Tree::Branch* nodes = tree.nodes.data();
  uint32_t at[kRows] = {};
  for (Index level = 0; level < tree.depth; ++level) {
#pragma GCC unroll 16
    for (Index i = 0; i < kRows; ++i) {
      const Tree::Branch& branch = nodes[at[i]];
      at[i] = branch.left + (branch.cut.goes_right(bins[branch.cut.feature * stride + i]) ? 1 : 0);
    }
  }
  std::copy_n(at, kRows, leaves);
}

// A left child keeps its parent's slot, and a right child takes a new one.
void descend_in_lanes(uint32_t* leaves, const Tree& tree, In<uint8_t> bins) {
  const ScratchScope scope;
  SplitSlots<uint8_t>::Cut cuts[2 * Tree::kFastLeaves];
  uint8_t slot_of[2 * Tree::kFastLeaves] = {};
  uint32_t node_of[Tree::kFastLeaves] = {};
  size_t count = 0;
  // Without a branch, since leaves and cuts alternate at random.
  for (uint32_t node = 0; node < tree.nodes.size(); ++node) {
    const auto [cut, left] = tree.nodes[node];
    const size_t splits = left != node ? 1 : 0;
    const uint8_t slot = slot_of[node];
    cuts[count] = {cut.feature, slot, cut.low, cut.width};
    count += splits;
    slot_of[left + splits] = static_cast<uint8_t>(count);
    slot_of[left] = slot;
    node_of[slot] = node;
  }
  uint8_t* slots = scratch<uint8_t>(1, bins.cols)[0];
  SplitSlots<uint8_t>{slots, bins, {cuts, count}}.run();
  for (Index i = 0; i < bins.cols; ++i) leaves[i] = node_of[slots[i]];
}

// A node is two whole numbers of 24 bits, which a float holds exactly.
void pack(std::vector<float>& out, const Tree& tree) {
  for (const auto& [cut, left] : tree.nodes) {
    out.push_back(static_cast<float>(left * kByte + cut.low));
    out.push_back(static_cast<float>(cut.feature * kByte + cut.width));
  }
}

void unpack(Tree& tree, std::span<const float> packed, Index features) {
  const auto size = static_cast<uint32_t>(packed.size() / 2);
  require(std::ranges::all_of(packed, [](float x) { return x >= 0 && x < 0x1p24F; }), kDamaged);
  std::vector<Index> depths(size);
  for (uint32_t node = 0; node < size; ++node) {
    const auto first = static_cast<uint32_t>(packed[2 * node]);
    const auto second = static_cast<uint32_t>(packed[2 * node + 1]);
    const Cut cut{static_cast<uint16_t>(second / kByte), static_cast<uint8_t>(first),
                  static_cast<uint8_t>(second)};
    const uint32_t left = first / kByte;
    const bool leaf = left == node && cut.width == Cut().width;
    require(cut.feature < features && (leaf || (left > node && left + 1 < size)), kDamaged);
    tree.nodes.push_back({cut, left});
    if (!leaf) depths[left] = depths[left + 1] = depths[node] + 1;
  }
  tree.depth = std::ranges::max(depths);
  require(tree.depth <= Tree::kMaxDepth, kDamaged);
}

}  // namespace

void Tree::find_leaves(uint32_t* leaves, In<uint8_t> bins) const {
  if (bins.cols >= kMinVectorRows && std::ssize(nodes) < 2 * kFastLeaves)
    return descend_in_lanes(leaves, *this, bins);
  Index i = 0;
  for (; i + kAbreast <= bins.cols; i += kAbreast)
    descend<kAbreast>(leaves + i, *this, bins.data + i, bins.stride);
  for (; i < bins.cols; ++i) descend<1>(leaves + i, *this, bins.data + i, bins.stride);
}

void serialize_trees(const Node& node, std::vector<Tree>& trees, Index features, Index width) {
  std::vector<Index> sizes;
  std::vector<float> packed;
  std::vector<float> values;
  for (const Tree& tree : trees) {
    sizes.push_back(std::ssize(tree.nodes));
    pack(packed, tree);
    values.insert(values.end(), tree.values.begin(), tree.values.end());
  }
  node.field("sizes", sizes);
  node.floats("nodes", packed);
  node.floats("values", values);
  if (!node.loading()) return;
  Index first = 0;
  for (const Index size : sizes) {
    require(size >= 1 && size <= Tree::kMaxNodes && 2 * (first + size) <= std::ssize(packed) &&
                width * (first + size) <= std::ssize(values),
            kDamaged);
    Tree& tree = trees.emplace_back();
    unpack(tree, std::span(packed).subspan(2 * first, 2 * size), features);
    tree.values.assign(values.begin() + width * first, values.begin() + width * (first + size));
    first += size;
  }
}

}  // namespace askance
