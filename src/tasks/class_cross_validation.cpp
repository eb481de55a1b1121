#include "tasks/class_cross_validation.h"

#include "compute/arithmetic.h"
#include "models/classes/level_neighbours.h"
#include "trees/boosting_run.h"

namespace askance {
namespace {

// Over the number of held-out rows: the log-likelihood that a network must gain over its start.
constexpr double kMinImprovement = 1;

// The weighted sum, over the columns of `logits`, which it overwrites.
double log_loss(View<float> logits, const float* labels, In<float> weights) {
  const ScratchScope scope;
  const View<float> log_chances = scratch_zeros<float>(1, logits.cols);
  CategoricalLikelihood<float>{log_chances[0], logits, labels}.run();
  return -dot<float>(log_chances, weights);
}

// All the rows at these positions, (width, rows).
Matrix<float> columns_of(const RowStore<float>& store, std::span<const Index> rows) {
  Matrix<float> out(store.width(), std::ssize(rows));
  for (Index first = 0; first < out.cols; first += kTileRows) {
    const ScratchScope scope;
    const Index count = std::min(kTileRows, out.cols - first);
    copy(out.col_range(first, count), store.gather(rows.subspan(first, count)));
  }
  return out;
}

std::unique_ptr<ClassNetwork<float>> train_network(const ClassPlan::Network& plan,
                                                   const Fold<float>& fold, View<float> held_out,
                                                   std::span<const double> class_shares,
                                                   Random random, ThreadPool& pool) {
  // More rows than these would slow each check and hardly change its verdict.
  constexpr Index kMaxStoppingRows = 4096;
  const InputShape& shape = fold.shape;
  const Index rows = std::min(held_out.cols, kMaxStoppingRows);
  auto network =
      std::make_unique<ClassNetwork<float>>(plan.recipe, shape, ClassNetwork<float>::bins_of(fold));
  network->initialise(&fold, class_shares, random.fork(0));
  const auto held_out_loss = [&] {
    double sum = 0;
    for (Index first = 0; first < rows; first += kTileRows) {
      const ScratchScope scope;
      const View<float> tile = held_out.col_range(first, std::min(kTileRows, rows - first));
      sum += log_loss(network->forward(shape.inputs_of(tile)).output, tile[shape.target()],
                      tile.row(shape.weight()));
    }
    return sum;
  };
  EarlyStopping stopping = plan.stopping;
  stopping.min_improvement = kMinImprovement;
  stopping.batch = std::min(stopping.batch, network->rows());
  train_with_early_stopping(*network, stopping, held_out_loss, random.fork(1), pool);
  return network;
}

// What is kept of one fold while the boosters of all folds grow together.
struct StartedFold {
  Matrix<float> held_out;  // (width, rows)
  Matrix<float> extended;  // the same rows, as the trees see them
  std::vector<std::unique_ptr<BoostingRun>> runs;
  std::vector<std::unique_ptr<ClassNetwork<float>>> networks;
};

StartedFold start_fold(const Examples& examples, std::span<const FeatureInfo> info,
                       const Split& split, const ClassPlan& plan,
                       std::span<const double> class_shares, Random random, ThreadPool& pool) {
  const InputShape& shape = examples.shape;
  const Fold<float> fold = make_fold(examples, {split}, random.fork(0));
  StartedFold out{columns_of(*fold.rows, split.held_out)};
  for (const ClassPlan::Network& network : plan.networks) {
    out.networks.push_back(train_network(network, fold, out.held_out, class_shares,
                                         random.fork(1).fork(std::ssize(out.networks)), pool));
  }
  const LevelNeighbours neighbours(examples, info, split.training);
  const Index features = shape.features + neighbours.width();
  // The trees' features, the label and the weight.
  const Matrix<float> columns(features + 2, examples.rows.rows());
  pool.for_ranges(columns.cols, kTileRows, [&](Index first, Index count) {
    const View<float> tile = scratch<float>(shape.width(), count);
    transpose(tile, In<float>(fold.rows->values().row_range(first, count)));
    const View<float> own = columns.col_range(first, count);
    copy(own.top(features),
         neighbours.extend(shape.inputs_of(tile), std::span(examples.keys).subspan(first, count)));
    copy(own.row_range(features, 2), tile.row_range(shape.target(), 2));
  });
  out.extended = Matrix<float>(features, out.held_out.cols);
  for (Index i = 0; i < out.extended.cols; ++i)
    copy(out.extended.col_range(i, 1), columns.top(features).col_range(split.held_out[i], 1));
  const BoostingData data{columns.top(features), columns.span(features), columns.span(features + 1),
                          shape.classes};
  for (const ClassPlan::Trees& trees : plan.trees) {
    out.runs.push_back(std::make_unique<BoostingRun>(data, split.training, split.held_out,
                                                     trees.recipe,
                                                     random.fork(2).fork(std::ssize(out.runs))));
  }
  return out;
}

// Sets the member's log loss too.
Matrix<float> predict_held_out(ClassMember& member, const std::vector<StartedFold>& folds,
                               const std::vector<Split>& splits, const Examples& examples,
                               ThreadPool& pool) {
  const InputShape& shape = examples.shape;
  Matrix<float> out(shape.classes, examples.rows.rows());
  pool.for_each(std::ssize(folds), [&](Index k) {
    pool.for_ranges(folds[k].held_out.cols, 3 * kTileRows, [&](Index first, Index count) {
      const View<float> tile = folds[k].held_out.col_range(first, count);
      const View<float> logits = scratch_zeros<float>(shape.classes, count);
      member.add_logits(logits, k,
                        {shape.inputs_of(tile), folds[k].extended.col_range(first, count)}, 1);
      for (Index i = 0; i < count; ++i)
        copy(out.col_range(splits[k].held_out[first + i], 1), logits.col_range(i, 1));
    });
  });
  const ScratchScope scope;
  Matrix<float> truth(2, out.cols);
  transpose(truth.view(), In<float>(examples.rows.values().col_range(shape.target(), 2)));
  member.validation_log_loss =
      log_loss(Matrix<float>(out), truth[0], truth.row(1)) / static_cast<double>(out.cols);
  return out;
}

}  // namespace

CrossValidatedMembers cross_validate(const Examples& examples, std::span<const FeatureInfo> info,
                                     const ClassPlan& plan, std::span<const double> class_shares,
                                     Random random, ThreadPool& pool) {
  const Index rows = examples.rows.rows();
  const std::vector<Split> splits =
      group_splits(examples.keys, plan.folds, ceil_div(rows, plan.folds), random.fork(0));
  // Trees take about as long as the networks, but how many will grow is not known.
  double work = 0;
  for (const ClassPlan::Network& network : plan.networks)
    work +=
        static_cast<double>(network.stopping.steps * network.stopping.batch * std::ssize(splits));
  pool.expect(2 * work);

  std::vector<StartedFold> folds(splits.size());
  pool.for_each(std::ssize(splits), [&](Index k) {
    folds[k] = start_fold(examples, info, splits[k], plan, class_shares, random.fork(1 + k), pool);
  });
  CrossValidatedMembers out;
  for (size_t t = 0; t < plan.trees.size(); ++t) {
    std::vector<BoostingRun*> runs;
    for (const StartedFold& fold : folds) runs.push_back(fold.runs[t].get());
    out.members.push_back(
        {.name = plan.trees[t].name, .boosters = BoostingRun::finish(runs, pool)});
    pool.advance(work / static_cast<double>(plan.trees.size()));
  }
  for (size_t n = 0; n < plan.networks.size(); ++n) {
    out.members.push_back(
        {.name = plan.networks[n].name, .network_recipe = plan.networks[n].recipe});
    for (StartedFold& fold : folds)
      out.members.back().networks.push_back(std::move(fold.networks[n]));
  }

  for (ClassMember& member : out.members)
    out.held_out.logits.push_back(predict_held_out(member, folds, splits, examples, pool));
  for (Index row = 0; row < rows; ++row) {
    const float* values = examples.rows.values()[row];
    out.held_out.labels.push_back(static_cast<Index>(values[examples.shape.target()]));
    out.held_out.weights.push_back(values[examples.shape.weight()]);
  }
  return out;
}

}  // namespace askance
