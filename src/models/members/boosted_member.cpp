#include "models/members/boosted_member.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

// Of the typical root of an error. Without a floor, the trees could predict a spread below zero.
constexpr double kMinSpread = 0.3;
constexpr double kMinError = 1e-3;
// A row costs the trees about as much as this many visits by a network.
constexpr double kWorkARow = 30;

// Larger steps make fewer trees.
BoostingRecipe within(BoostingRecipe recipe, double budget) {
  recipe.rate = std::min(recipe.rate / static_cast<float>(budget), 0.3F);
  recipe.max_trees = std::lround(budget * static_cast<double>(recipe.max_trees));
  recipe.patience = std::lround(std::ceil(budget * static_cast<double>(recipe.patience)));
  return recipe;
}

}  // namespace

BoostedMember::BoostedMember(const BoostedRecipe& recipe, const MemberTask& task, ThreadPool& pool)
    : ShapedMember(task.spikes.isolated) {
  const Fold<float>& fold = task.fold;
  std::vector<Index> categories;
  for (const TokenColumn& column : fold.shape.columns) {
    if (column.width == 0 || column.embedded == 0) continue;
    categories.push_back(fold.features() + std::ssize(level_slots_));
    level_slots_.push_back(column.first_slot);
  }
  const Index trained = std::min(std::ssize(fold.training), recipe.max_rows);
  std::vector<Index> rows(fold.training.begin(), fold.training.begin() + trained);
  rows.insert(rows.end(), fold.validation.begin(), fold.validation.end());
  const Matrix<float> table(fold.features() + std::ssize(level_slots_) + 1, std::ssize(rows));
  std::vector<float> targets(rows.size());
  std::vector<float> weights(rows.size());
  for_gathered(fold, rows, [&](View<float> tile, Index first) {
    const Inputs<float> inputs = fold.shape.inputs_of(tile);
    fold.hide_levels(inputs.col_range(0, std::clamp<Index>(trained - first, 0, tile.cols)),
                     recipe.hidden_share, task.random.fork(0).fork(first));
    lay_out(table.col_range(first, tile.cols), inputs);
    std::copy_n(tile[fold.shape.target()], tile.cols, &targets[first]);
    std::copy_n(tile[fold.shape.weight()], tile.cols, &weights[first]);
  });
  std::fill(weights.begin() + trained, weights.end(), 1.F);  // these rows repeat instead

  Split all;
  Split smooth;
  std::vector<float> classes(rows.size());
  for (Index i = 0; i < table.cols; ++i) {
    classes[i] = static_cast<float>(spike_of(targets[i]));
    (i < trained ? all.training : all.held_out).push_back(i);
    if (spike_of(targets[i]) == std::ssize(spikes()))
      (i < trained ? smooth.training : smooth.held_out).push_back(i);
  }
  if (smooth.training.empty() || smooth.held_out.empty()) smooth = all;
  const auto boost = [&](BoostingData data, const Split& split, const BoostingRecipe& own,
                         Index k) {
    data.weights = weights;
    data.categories = categories;
    return Booster(data, split.training, split.held_out, within(own, task.budget),
                   task.random.fork(k), pool);
  };
  const View<float> means = table.row(table.rows - 1);
  mean_ = boost({table.top(table.rows - 1), targets}, smooth, recipe.mean, 1);
  mean_.predict(means, table.top(table.rows - 1));
  if (!spikes().empty())
    chances_ = boost({table, classes, {}, std::ssize(spikes()) + 1}, all, recipe.rest, 2);

  // The errors of training rows are too small, so each side is measured by its own mean.
  for (const std::vector<Index>* side : {&smooth.training, &smooth.held_out}) {
    double sum = 0;
    for (const Index i : *side) sum += std::sqrt(std::abs(targets[i] - means[0][i]));
    unit_ = std::max(sum / static_cast<double>(side->size()), std::sqrt(kMinError));
    for (const Index i : *side)
      classes[i] = std::sqrt(std::abs(targets[i] - means[0][i])) / static_cast<float>(unit_);
  }
  spread_ = boost({table, classes}, smooth, recipe.rest, 3);
  min_spread_ = kMinSpread;
}

void BoostedMember::lay_out(View<float> out, const Inputs<float>& inputs) const {
  copy(out.top(inputs.features.rows), inputs.features);
  for (Index s = 0; s < std::ssize(level_slots_); ++s) {
    std::ranges::transform(inputs.tokens.span(level_slots_[s]), out[inputs.features.rows + s],
                           [](float token) { return token < 0 ? NAN : token; });
  }
}

View<double> BoostedMember::outline(const Inputs<float>& inputs) const {
  const Index n = inputs.cols();
  const Index count = std::ssize(spikes());
  const View<double> out = scratch_zeros<double>(kRows + count, n);
  const ScratchScope scope;
  const View<float> table = scratch<float>(inputs.features.rows + std::ssize(level_slots_) + 1, n);
  const View<float> means = table.row(table.rows - 1);
  const View<float> spreads = scratch<float>(1, n);
  lay_out(table, inputs);
  mean_.predict(means, table.top(table.rows - 1));
  spread_.predict(spreads, table);
  for (Index i = 0; i < n; ++i) {
    out[kMean][i] = means[0][i];
    // The variance of a normal error is 2.2 times the fourth power of its mean root.
    out[kVariance][i] = 2.2 * std::pow(unit_ * std::max<double>(spreads[0][i], min_spread_), 4);
  }
  if (count == 0) return out;
  // With two classes there is one score, which is the second's log-odds.
  const View<float> scores = scratch_zeros<float>(count + 1, n);
  chances_.predict(scores.row_range(scores.rows - chances_.outputs(), chances_.outputs()), table);
  const View<double> chances = widened<float>(scores);
  SoftmaxColumns<double>{chances}.run();
  copy(out.row_range(kRows, count), chances.top(count));
  return out;
}

void BoostedMember::serialize(const Node& node, const InputShape& shape, ThreadPool& /*pool*/) {
  serialize_shape(node);
  node.field("level_slots", level_slots_);
  require_between("the number of the trees' categories", std::ssize(level_slots_), 0, shape.slots);
  for (const Index slot : level_slots_) require_between("a tree's slot", slot, 0, shape.slots - 1);
  node.bounded("unit", unit_, 1e-6, 1e6);
  node.bounded("min_spread", min_spread_, 1e-6, 1e6);
  const Index features = shape.features + std::ssize(level_slots_);
  const Index count = std::ssize(spikes());
  mean_.serialize(node.child("mean"), features);
  spread_.serialize(node.child("spread"), features + 1);
  if (count > 0) chances_.serialize(node.child("chances"), features + 1);
  require(mean_.outputs() == 1 && spread_.outputs() == 1 &&
              chances_.outputs() == (count > 1 ? count + 1 : count),
          "the model file is damaged: its trees have the wrong outputs");
}

double BoostedLearner::work(const MemberTask& task) const {
  return task.budget * kWorkARow *
         static_cast<double>(std::min(std::ssize(task.fold.training), recipe_.max_rows));
}

std::unique_ptr<Member> BoostedLearner::train(const MemberTask& task, ThreadPool& pool) const {
  auto member = std::make_unique<BoostedMember>(recipe_, task, pool);
  pool.advance(work(task));
  return member;
}

}  // namespace askance
