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

void Booster::predict(View<float> scores, In<float> features) const {
  const ScratchScope scope;
  const Index width = outputs();
  const View<uint8_t> room = scratch<uint8_t>(features.rows, kPredictedRows);
  float* __restrict sums = scratch<float>(1, kPredictedRows * width)[0];
  uint32_t leaves[kPredictedRows];
  for (Index first = 0; first < features.cols; first += kPredictedRows) {
    const Index n = std::min(kPredictedRows, features.cols - first);
    for (Index f = 0; f < features.rows; ++f)
      binnings_[f].apply(room[f], features.col_range(first, n).span(f));
    for (Index i = 0; i < n; ++i) std::ranges::copy(constant_, sums + i * width);
    for (const Tree& tree : trees_) {
      tree.find_leaves(leaves, room.left(n));
      const float* values = tree.values.data();
      if (width == 1) {
        for (Index i = 0; i < n; ++i) sums[i] += values[leaves[i]];
        continue;
      }
      for (Index i = 0; i < n; ++i) {
        for (Index k = 0; k < width; ++k) sums[i * width + k] += values[leaves[i] * width + k];
      }
    }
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
}

}  // namespace askance
