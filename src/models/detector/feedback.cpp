#include "models/detector/feedback.h"

#include "compute/scratch.h"
#include "gp/kmeans.h"
#include "store/archive.h"
#include "trees/random_cuts.h"
#include "validation/calibrator.h"

namespace askance {
namespace {

constexpr Index kTrees = 100;
constexpr Index kMaxDepth = 20;
// Each tree draws this many unreviewed rows, and at most so many reviewed ones.
constexpr Index kUnreviewedRows = 300;
constexpr Index kMaxReviewedRows = 2000;
// With this many confirmed rows, they get half of their full say.
constexpr double kHalfTrust = 5;
// Their full say, in steps from the median score to the 95th percentile.
constexpr double kFullRise = 6;
// Accepted rows are of many kinds, so cuts that set them apart count for less.
constexpr float kAcceptedWeight = 0.3F;
// Few tries keep the trees different, as a hundred labels need.
constexpr RandomCuts::Recipe kCuts = {.min_leaf_rows = 2, .min_tries = 4, .max_tries = 8};

}  // namespace

Feedback::Feedback(const Variables& variables, In<float> values, std::span<const double> scores,
                   std::span<const double> labels, std::span<const Index> rows, double flagged,
                   Random random)
    : flagged_(flagged) {
  const ScratchScope scope;
  std::vector<int32_t> reviewed;
  std::vector<int32_t> others;
  for (const Index row : rows)
    (std::isnan(labels[row]) ? others : reviewed).push_back(static_cast<int32_t>(row));
  if (reviewed.empty()) return;
  for (Index v = 0; v < values.rows; ++v)
    binnings_.push_back(variables[v].levels > 0
                            ? Binning()
                            : Binning(values.span(v).first(std::min<Index>(values.cols, 2048))));
  const View<uint8_t> bins = bin(values);
  std::vector<BinnedFeature> features;
  for (Index f = 0; f < bins.rows; ++f)
    features.push_back({static_cast<uint16_t>(f), binnings_[f].is_ordered(), bins[f]});
  std::vector<Gradient> gradients(labels.size());
  for (size_t row = 0; row < labels.size(); ++row)
    gradients[row] = {{labels[row] == 1 ? 1.F : 0.F, labels[row] == 0 ? kAcceptedWeight : 0.F}, 1};

  for (Index t = 0; t < kTrees; ++t) {
    const Random own = random.fork(t);
    std::vector<int32_t> pool;
    for (const Index i : own.fork(0).choose(kMaxReviewedRows, std::ssize(reviewed)))
      pool.push_back(reviewed[i]);
    for (const Index i : own.fork(1).choose(kUnreviewedRows, std::ssize(others)))
      pool.push_back(others[i]);
    std::vector<int32_t> drawn;
    for (const Index i : own.fork(2).choose(std::ssize(pool), std::ssize(pool)))
      drawn.push_back(pool[i]);
    RandomCuts cuts(features, gradients, kCuts, own.fork(3));
    GrownTree grown = grow_tree(cuts, drawn, kMaxDepth, Tree::kMaxNodes);
    for (const std::span<const int32_t> held : grown.rows) {
      Gradient sum;
      for (const int32_t row : held) sum += gradients[row];
      grown.tree.values.insert(
          grown.tree.values.end(),
          {sum.outputs[0] / sum.weight, sum.outputs[1] / (kAcceptedWeight * sum.weight)});
    }
    trees_.push_back(std::move(grown.tree));
  }
  const Calibrator ranks({scores.begin(), scores.end()});
  const auto confirmed = static_cast<double>(std::ranges::count(labels, 1.0));
  usual_ = ranks.quantile(0.5);
  rise_ = kFullRise * (ranks.quantile(0.95) - usual_) * confirmed / (confirmed + kHalfTrust);
}

View<uint8_t> Feedback::bin(In<float> values) const {
  const View<uint8_t> bins = scratch<uint8_t>(values.rows, values.cols);
  for (Index v = 0; v < values.rows; ++v) binnings_[v].apply(bins[v], values.span(v));
  return bins;
}

void Feedback::adjust(double* scores, In<float> values) const {
  if (trees_.empty()) return;
  const ScratchScope scope;
  const View<uint8_t> bins = bin(values);
  uint32_t* leaves = scratch<uint32_t>(1, values.cols)[0];
  const View<float> shares = scratch_zeros<float>(2, values.cols);
  const float weight = 1 / static_cast<float>(trees_.size());
  for (const Tree& tree : trees_) {
    tree.find_leaves(leaves, bins);
    for (Index i = 0; i < values.cols; ++i) {
      shares[0][i] += weight * tree.values[2 * size_t{leaves[i]}];
      shares[1][i] += weight * tree.values[2 * size_t{leaves[i]} + 1];
    }
  }
  for (Index i = 0; i < values.cols; ++i) {
    const float accepted = shares[1][i];
    const float suspect = std::max(shares[0][i], scores[i] > flagged_ ? 1 - 2 * accepted : 0);
    // The root lets a faint likeness to a confirmed row count.
    scores[i] += rise_ * std::sqrt(suspect) - accepted * std::max(scores[i] - usual_, 0.0);
  }
}

void Feedback::serialize(const Node& node, Index variables) {
  serialize_trees(node, trees_, variables, 2);
  if (trees_.empty()) return;
  node.list("binnings", binnings_, variables,
            [](const Node& item, Binning& binning) { binning.serialize(item); });
  require(std::ssize(binnings_) == variables,
          "the model file is damaged: its feedback does not match its columns");
  node.field("rise", rise_);
  node.field("flagged", flagged_);
  node.field("usual", usual_);
}

}  // namespace askance
