#include "trees/boosting_run.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "compute/require.h"

namespace askance {
namespace {

// Enough for 64 rows in a bin.
constexpr Index kMaxBinningRows = 16384;
// A run grows this many trees before the next has its turn, so that its rows stay in the cache.
constexpr Index kTreesATurn = 10;

std::vector<Index> joined(std::span<const Index> training, std::span<const Index> stopping) {
  require(!training.empty(), "boosting needs a row to train on");
  std::vector<Index> rows(training.begin(), training.end());
  rows.insert(rows.end(), stopping.begin(), stopping.end());
  return rows;
}

void gather(float* out, const float* cells, std::span<const Index> rows) {
  std::ranges::transform(rows, out, [&](Index row) { return cells[row]; });
}

BoostingLoss loss_on(const BoostingData& data, std::span<const Index> rows, float huber_reach) {
  Matrix<float> targets(1, std::ssize(rows));
  Matrix<float> weights(1, std::ssize(rows));
  gather(targets[0], data.targets.data(), rows);
  fill(weights.view(), 1);
  if (!data.weights.empty()) gather(weights[0], data.weights.data(), rows);
  const double sum = dot<float>(weights);
  require(sum > 0, "the rows of a fit have no weight");
  rescale(weights.view(), static_cast<float>(static_cast<double>(rows.size()) / sum));
  return {data.classes, std::move(targets), std::move(weights), huber_reach};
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

}  // namespace

BoostingRun::BoostingRun(const BoostingData& data, std::span<const Index> training,
                         std::span<const Index> stopping, const BoostingRecipe& recipe,
                         Random random)
    : recipe_(recipe),
      random_(random),
      ridge_(recipe.ridge / static_cast<float>(BoostingLoss::outputs(data.classes))),
      rows_(joined(training, stopping)),
      loss_(loss_on(data, rows_, recipe.huber_reach)),
      bins_(data.features.rows, std::ssize(rows_)),
      scores_(BoostingLoss::outputs(data.classes), bins_.cols),
      gradients_(training.size()) {
  require_between("the number of features", bins_.rows, 1, Tree::kMaxFeatures);
  booster_.binnings_ = fit_binnings(data, training, random.fork(0));
  std::vector<float> cells(rows_.size());
  for (Index f = 0; f < bins_.rows; ++f) {
    const Binning& binning = booster_.binnings_[f];
    gather(cells.data(), data.features[f], rows_);
    binning.apply(bins_[f], cells);
    const HistogramFeature feature({static_cast<uint16_t>(f), binning.is_ordered(), bins_[f]},
                                   std::ssize(training));
    if (feature.last_bin > (feature.has_missing ? 0 : 1)) features_.push_back(feature);
  }
  booster_.constant_ =
      data.start ? std::vector<float>(scores_.rows) : loss_.best_constant(std::ssize(training));
  for (Index k = 0; k < scores_.rows; ++k) {
    fill(scores_.row(k), booster_.constant_[k]);
    if (data.start) gather(scores_[k], data.start[k], rows_);
  }
  record_loss();
}

std::vector<Booster> BoostingRun::finish(std::span<BoostingRun* const> runs, ThreadPool& pool) {
  const BoostingRecipe& recipe = runs[0]->recipe_;
  const bool stops = runs[0]->rows_.size() > runs[0]->gradients_.size();
  const auto loss_after = [&](Index trees) {
    double sum = 0;
    for (const BoostingRun* run : runs) sum += run->stopping_losses_[trees];
    return sum;
  };
  Index kept = 0;
  for (Index grown = 0; grown < std::min(recipe.max_trees, kept + recipe.patience);) {
    const Index end = std::min(grown + kTreesATurn, recipe.max_trees);
    pool.for_each(std::ssize(runs), [&](Index r) {
      // As a task, a tree has its own scratch memory and can be cancelled.
      for (Index t = grown; t < end; ++t) pool.for_each(1, [&](Index) { runs[r]->add_tree(); });
    });
    while (grown < end) {
      ++grown;
      if (!stops || loss_after(grown) < loss_after(kept)) kept = grown;
    }
  }
  std::vector<Booster> boosters;
  for (BoostingRun* run : runs) {
    run->booster_.trees_.resize(kept);
    run->booster_.prepare();
    boosters.push_back(std::move(run->booster_));
  }
  return boosters;
}

void BoostingRun::record_loss() {
  const Index training = std::ssize(gradients_);
  stopping_losses_.push_back(
      loss_.total(scores_.col_range(training, scores_.cols - training), training));
}

void BoostingRun::add_tree() {
  const Random random = random_.fork(1 + booster_.trees());
  loss_.differentiate(gradients_, scores_.left(std::ssize(gradients_)), random.fork(0));
  const auto [drawn, others] = draw_rows(random.fork(1));
  const std::vector<HistogramFeature> features = draw_features(random.fork(2));
  HistogramCuts cuts(features, gradients_, {recipe_.min_leaf_rows, ridge_, recipe_.max_thresholds},
                     random.fork(3));
  GrownTree grown = recipe_.oblivious
                        ? grow_oblivious_tree(cuts, drawn, recipe_.max_depth)
                        : grow_tree(cuts, drawn, recipe_.max_depth, recipe_.max_leaves);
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
  booster_.trees_.push_back(std::move(tree));
  record_loss();
}

// The rows that grow a tree, and all the others. Both ascend, as memory is read fastest.
std::pair<std::span<int32_t>, std::span<int32_t>> BoostingRun::draw_rows(Random random) const {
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

std::vector<HistogramFeature> BoostingRun::draw_features(Random random) const {
  const double share = std::ceil(recipe_.feature_share * static_cast<double>(features_.size()));
  std::vector<HistogramFeature> drawn;
  for (const Index f : random.choose(std::min(static_cast<Index>(share), recipe_.max_features),
                                     std::ssize(features_)))
    drawn.push_back(features_[f]);
  return drawn;
}

}  // namespace askance
