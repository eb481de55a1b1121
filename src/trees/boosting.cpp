#include "trees/boosting.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "store/archive.h"
#include "trees/boosting_loss.h"
#include "trees/histogram_cuts.h"

namespace askance {
namespace {

// Enough for 64 rows in a bin.
constexpr Index kMaxBinningRows = 16384;
// Trees of about this many rows a leaf did best on tables of 500 to 40,000 rows.
constexpr Index kRowsALeaf = 256;
// Their bins and a tree fit in the first cache together.
constexpr Index kPredictedRows = 384;

void gather(float* out, const float* cells, std::span<const Index> rows) {
  std::ranges::transform(rows, out, [&](Index row) { return cells[row]; });
}

BoostingLoss loss_on(const BoostingData& data, std::span<const Index> rows) {
  Matrix<float> targets(1, std::ssize(rows));
  Matrix<float> weights(1, std::ssize(rows));
  gather(targets[0], data.targets.data(), rows);
  fill(weights.view(), 1);
  if (!data.weights.empty()) gather(weights[0], data.weights.data(), rows);
  const double sum = dot<float>(weights);
  require(sum > 0, "the rows of a fit have no weight");
  rescale(weights.view(), static_cast<float>(static_cast<double>(rows.size()) / sum));
  return {data.classes, std::move(targets), std::move(weights)};
}

std::vector<Binning> fit_binnings(const BoostingData& data, std::span<const Index> training,
                                  Random random) {
  std::vector<Index> sampled = random.choose(kMaxBinningRows, std::ssize(training));
  for (Index& row : sampled) row = training[row];
  std::vector<float> sample(sampled.size());
  std::vector<Binning> binnings(data.features.rows);
  for (Index f = 0; f < data.features.rows; ++f) {
    if (std::ranges::count(data.categories, f) > 0) continue;
    gather(sample.data(), data.features[f], sampled);
    binnings[f] = Binning(sample);
  }
  return binnings;
}

// The state of one fit. Its rows are the training rows and then the stopping rows.
class BoostingRounds {
 public:
  BoostingRounds(const BoostingData& data, std::span<const Binning> binnings,
                 std::span<const Index> rows, Index training, const BoostingRecipe& recipe)
      : recipe_(recipe),
        ridge_(recipe.ridge / static_cast<float>(BoostingLoss::outputs(data.classes))),
        loss_(loss_on(data, rows)),
        bins_(data.features.rows, std::ssize(rows)),
        scores_(BoostingLoss::outputs(data.classes), std::ssize(rows)),
        gradients_(training),
        constant_(data.start ? std::vector<float>(scores_.rows) : loss_.best_constant(training)) {
    std::vector<float> cells(rows.size());
    for (Index f = 0; f < bins_.rows; ++f) {
      gather(cells.data(), data.features[f], rows);
      binnings[f].apply(bins_[f], cells);
      const HistogramFeature feature({static_cast<uint16_t>(f), binnings[f].is_ordered(), bins_[f]},
                                     training);
      if (feature.last_bin > (feature.has_missing ? 0 : 1)) features_.push_back(feature);
    }
    for (Index k = 0; k < scores_.rows; ++k) {
      fill(scores_.row(k), constant_[k]);
      if (data.start) gather(scores_[k], data.start[k], rows);
    }
  }

  const std::vector<float>& constant() const { return constant_; }

  double stopping_loss() const {
    const Index training = std::ssize(gradients_);
    return loss_.total(scores_.col_range(training, scores_.cols - training), training);
  }

  Tree add_tree(Random random) {
    loss_.differentiate(gradients_, scores_.left(std::ssize(gradients_)), random.fork(0));
    const auto [drawn, others] = draw_rows(random.fork(1));
    const std::vector<HistogramFeature> features = draw_features(random.fork(2));
    HistogramCuts cuts(features, gradients_,
                       {recipe_.min_leaf_rows, ridge_, recipe_.max_thresholds}, random.fork(3));
    GrownTree grown = grow_tree(cuts, drawn, recipe_.max_depth, recipe_.max_leaves);
    Tree& tree = grown.tree;
    const std::vector<std::span<int32_t>> routed = route_rows(tree, bins_, others);
    const Index width = scores_.rows;
    tree.values.resize(tree.nodes.size() * width);
    for (Index node = 0; node < std::ssize(tree.nodes); ++node) {
      if (!tree.is_leaf(node)) continue;
      const std::span<float> values = std::span(tree.values).subspan(node * width, width);
      loss_.step(values, grown.rows[node], ridge_);
      for (Index k = 0; k < width; ++k) {
        const float value = values[k] *= recipe_.rate;
        float* scores = scores_[k];
        for (const int32_t row : grown.rows[node]) scores[row] += value;
        for (const int32_t row : routed[node]) scores[row] += value;
      }
    }
    return std::move(tree);
  }

 private:
  // The rows that grow a tree, and all the others. Both ascend, as memory is read fastest.
  std::pair<std::span<int32_t>, std::span<int32_t>> draw_rows(Random random) const {
    const View<int32_t> sides = scratch<int32_t>(2, scores_.cols + 1);
    const auto limit = static_cast<uint64_t>(recipe_.row_share * 256);
    const auto training = static_cast<int32_t>(gradients_.size());
    size_t drawn = 0;
    size_t others = 0;
    uint64_t bits = 0;
    for (int32_t row = 0; row < training; ++row, bits >>= 8) {
      if (row % 8 == 0) bits = random.bits_at(row);
      const size_t taken = (bits & 0xff) < limit ? 1 : 0;
      sides[0][drawn] = sides[1][others] = row;
      drawn += taken;
      others += 1 - taken;
    }
    const size_t stopping = scores_.cols - training;
    std::iota(sides[1] + others, sides[1] + others + stopping, training);
    return {{sides[0], drawn}, {sides[1], others + stopping}};
  }

  std::vector<HistogramFeature> draw_features(Random random) const {
    const double share = std::ceil(recipe_.feature_share * static_cast<double>(features_.size()));
    std::vector<HistogramFeature> drawn;
    for (const Index f : random.choose(std::min(static_cast<Index>(share), recipe_.max_features),
                                       std::ssize(features_)))
      drawn.push_back(features_[f]);
    return drawn;
  }

  BoostingRecipe recipe_;
  float ridge_;
  BoostingLoss loss_;
  Matrix<uint8_t> bins_;
  Matrix<float> scores_;
  std::vector<Gradient> gradients_;
  std::vector<float> constant_;
  std::vector<HistogramFeature> features_;  // those that vary
};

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
  require(!training.empty(), "boosting needs a row to train on");
  require_between("the number of features", data.features.rows, 1, Tree::kMaxFeatures);
  binnings_ = fit_binnings(data, training, random.fork(0));
  std::vector<Index> rows(training.begin(), training.end());
  rows.insert(rows.end(), stopping.begin(), stopping.end());
  BoostingRounds rounds(data, binnings_, rows, std::ssize(training), recipe);
  constant_ = rounds.constant();

  double least = rounds.stopping_loss();
  Index kept = 0;
  while (trees() < std::min(recipe.max_trees, kept + recipe.patience)) {
    // As a task, a round has its own scratch memory and can be cancelled.
    pool.for_each(1, [&](Index) { trees_.push_back(rounds.add_tree(random.fork(1 + trees()))); });
    const double loss = rounds.stopping_loss();
    if (stopping.empty() || loss < least) kept = trees();
    least = std::min(least, loss);
  }
  trees_.resize(kept);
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
