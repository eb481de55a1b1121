#include "trees/boosting.h"

#include <array>

#include "compute/scratch.h"
#include "store/archive.h"
#include "trees/boosting_run.h"

namespace askance {
namespace {

// Trees of about this many rows a leaf did best on tables of 500 to 40,000 rows.
constexpr Index kRowsALeaf = 256;
// Their bins and a tree fit in the first cache together.
constexpr Index kPredictedRows = 384;
// A step waits for two loads. Fewer rows than this would leave the processor idle meanwhile, so
// each of them descends as many trees side by side.
constexpr Index kAbreast = 12;

// Adds to `sums` in the order of the trees, so that a row gets the same bits alone as among others.
void descend_trees(float* sums, Index width, std::span<const Tree> trees, In<uint8_t> column) {
  const ScratchScope scope;
  uint8_t* bins = scratch<uint8_t>(1, column.rows)[0];
  for (Index f = 0; f < column.rows; ++f) bins[f] = *column[f];
  for (Index first = 0; first < std::ssize(trees); first += kAbreast) {
    const Index count = std::min(kAbreast, std::ssize(trees) - first);
    const Tree::Branch* nodes[kAbreast];
    uint32_t at[kAbreast] = {};
    Index depth = 0;
    for (Index t = 0; t < kAbreast; ++t) {
      const Tree& tree = trees[first + std::min(t, count - 1)];
      nodes[t] = tree.nodes.data();
      depth = std::max(depth, tree.depth);
    }
    for (Index level = 0; level < depth; ++level) {
#pragma GCC unroll 16
      for (Index t = 0; t < kAbreast; ++t) {
        const Tree::Branch& branch = nodes[t][at[t]];
        at[t] = branch.left + (branch.cut.goes_right(bins[branch.cut.feature]) ? 1 : 0);
      }
    }
    for (Index k = 0; k < width; ++k) {
      float sum = sums[k];
      for (Index t = 0; t < count; ++t) sum += trees[first + t].values[at[t] * width + k];
      sums[k] = sum;
    }
  }
}

}  // namespace

BoostingRecipe BoostingRecipe::for_rows(Index rows) {
  BoostingRecipe recipe;
  recipe.max_leaves = std::clamp<Index>(rows / kRowsALeaf, 12, 255);
  recipe.max_depth = 2 + static_cast<Index>(std::bit_width(static_cast<size_t>(recipe.max_leaves)));
  return recipe;
}

Booster::Booster(const BoostingData& data, std::span<const Index> training,
                 std::span<const Index> stopping, const BoostingRecipe& recipe, Random random,
                 ThreadPool& pool) {
  BoostingRun run(data, training, stopping, recipe, random);
  *this = std::move(BoostingRun::finish(std::array{&run}, pool)[0]);
}

void Booster::prepare() {
  std::vector<bool> asked(binnings_.size());
  for (const Tree& tree : trees_) {
    for (const Tree::Branch& branch : tree.nodes) asked[branch.cut.feature] = true;
  }
  for (Index f = 0; f < std::ssize(binnings_); ++f) {
    if (asked[f]) used_.push_back(f);
    if (!asked[f]) binnings_[f] = {};
  }
  tables_ = DecisionTables::of(trees_, outputs());
}

void Booster::add_leaves(float* __restrict sums, In<uint8_t> bins) const {
  if (tables_) return tables_->add_leaves(sums, bins);
  const Index width = outputs();
  const Index n = bins.cols / kAbreast * kAbreast;
  for (Index i = n; i < bins.cols; ++i)
    descend_trees(sums + i * width, width, trees_, bins.col_range(i, 1));
  if (n == 0) return;
  uint32_t leaves[kPredictedRows];
  for (const Tree& tree : trees_) {
    tree.find_leaves(leaves, bins.left(n));
    const float* values = tree.values.data();
    if (width == 1) {
      for (Index i = 0; i < n; ++i) sums[i] += values[leaves[i]];
      continue;
    }
    for (Index i = 0; i < n; ++i) {
      for (Index k = 0; k < width; ++k) sums[i * width + k] += values[leaves[i] * width + k];
    }
  }
}

void Booster::predict(View<float> scores, In<float> features) const {
  const ScratchScope scope;
  const Index width = outputs();
  const Index most = std::min(kPredictedRows, features.cols);
  const View<uint8_t> room = scratch<uint8_t>(features.rows, most);
  float* sums = scratch<float>(1, most * width)[0];
  for (Index first = 0; first < features.cols; first += kPredictedRows) {
    const Index n = std::min(kPredictedRows, features.cols - first);
    for (const Index f : used_) binnings_[f].apply(room[f], features.col_range(first, n).span(f));
    for (Index i = 0; i < n; ++i) std::ranges::copy(constant_, sums + i * width);
    add_leaves(sums, room.left(n));
    for (Index k = 0; k < width; ++k) {
      for (Index i = 0; i < n; ++i) scores[k][first + i] = sums[i * width + k];
    }
  }
}

void Booster::serialize(const Node& node, Index features) {
  node.floats("constant", constant_);
  node.list("binnings", binnings_, Tree::kMaxFeatures,
            [](const Node& item, Binning& binning) { binning.serialize(item); });
  require(outputs() >= 1 && std::ssize(binnings_) == features,
          "the model file is damaged: its boosted trees do not fit its features");
  serialize_trees(node, trees_, features, outputs());
  if (node.loading()) prepare();
}

}  // namespace askance
