#include "models/members/deep_kernel_member.h"

#include "compute/arithmetic.h"
#include "train/early_stopping.h"

namespace askance {
namespace {

// Over the number of validation rows, the gain that a check needs over the start.
constexpr double kMinImprovement = 2;
constexpr Index kVarianceSample = 512;

Index steps_of(const DeepKernelRecipe& recipe, const MemberTask& task) {
  return std::lround(task.budget * static_cast<double>(recipe.steps));
}

Index batch_of(const DeepKernelRecipe& recipe, const Fold<float>& fold) {
  return std::min(recipe.batch, std::ssize(fold.training));
}

}  // namespace

DeepKernelMember::DeepKernelMember(const DeepKernelRecipe& recipe, const MemberTask& task,
                                   ThreadPool& pool) {
  const Fold<float> fold = resampled(task.fold, task.random.fork(2));
  gp_.emplace(DeepKernelLayout<float>(recipe, fold, task.gains, task.spikes.all));
  // The start is the targets' own distribution, which is right if the features say nothing.
  gp_->initialise(&fold, task.gains, task.random.fork(0));
  const EarlyStopping stopping{
      .steps = steps_of(recipe, task),
      .batch = batch_of(recipe, task.fold),
      .rate = recipe.rate,
      .min_improvement = kMinImprovement / static_cast<double>(fold.validation.size())};
  train_with_early_stopping(
      *gp_, stopping, [&] { return validation_score(fold, pool); }, task.random.fork(1), pool);
  if (!gp_->prepare(pool))
    throw TrainingError("a deep-kernel member's covariance cannot be factorised");
  frozen_.emplace(*gp_);
  measure_usual_variance(fold);
}

double DeepKernelMember::validation_score(const Fold<float>& fold, ThreadPool& pool) {
  if (!gp_->prepare(pool)) return INFINITY;
  double crps = 0;
  std::vector<double> densities;
  for_gathered(fold, fold.validation, [&](View<float> rows, Index /*first*/) {
    const View<float> scores = scratch<float>(1, rows.cols);
    const Mixture<float> mixture = gp_->forward(fold.shape.inputs_of(rows)).head.mixture;
    MixtureCrps<float>{scores[0], mixture, rows[fold.shape.target()]}.run();
    crps += dot<float>(scores);
    MixtureLogDensity<float>{scores[0], mixture, rows[fold.shape.target()]}.run();
    densities.insert(densities.end(), scores[0], scores[0] + scores.cols);
  });
  return held_out_loss(crps / static_cast<double>(densities.size()), densities);
}

void DeepKernelMember::measure_usual_variance(const Fold<float>& fold) {
  const ScratchScope scope;
  const std::span<float> variances =
      gp_->forward(fold.shape.inputs_of(fold.sample(kVarianceSample))).model_variance.span();
  std::ranges::sort(variances);
  usual_variance_ = variances[variances.size() * 9 / 10];
}

void DeepKernelMember::predict(const Inputs<float>& inputs, const Prediction& out) const {
  const ScratchScope scope;
  const auto trace = frozen_->forward(inputs);
  Widen<float>{out.mixture.weights, trace.head.mixture.weights}.run();
  Widen<float>{out.mixture.means, trace.head.mixture.means}.run();
  Widen<float>{out.mixture.variances, trace.head.mixture.variances}.run();
  for (Index i = 0; i < inputs.cols(); ++i)
    out.model_variance[i] = std::max(trace.model_variance[0][i] - usual_variance_, 0.0);
}

void DeepKernelMember::serialize(const Node& node, const InputShape& shape, ThreadPool& pool) {
  DeepKernelLayout<float> loaded;
  (node.loading() ? loaded : gp_->layout()).serialize(node, shape);
  node.bounded("usual_variance", usual_variance_, 0, 1e100);
  if (node.loading()) gp_.emplace(std::move(loaded));
  serialize_parameters(node.child("parameters"), *gp_, pool);
  if (node.loading()) frozen_.emplace(*gp_);
}

double DeepKernelLearner::work(const MemberTask& task) const {
  return static_cast<double>(steps_of(recipe_, task) * batch_of(recipe_, task.fold));
}

}  // namespace askance
