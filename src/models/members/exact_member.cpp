#include "models/members/exact_member.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "train/trainer.h"

namespace askance {
namespace {

constexpr Index kBinSample = 2000;
// Loading takes the cube of the rows in time.
constexpr Index kMaxLoadedRows = 6000;
constexpr Index kMaxLoadedBins = 16;

// The same for every fold, so that their kernels can be averaged. Each fold has target encodings of
// its own, so those get no bins and no warp.
Bins<double> common_bins(const MemberTask& task, Index most) {
  const ScratchScope scope;
  const RowStore<float>& rows = task.shared_rows;
  const View<float> sample = rows.gather(Random().choose(kBinSample, rows.rows()));
  return {widened<float>(sample.top(task.fold.features())), most};
}

Schedule schedule_of(const ExactRecipe& recipe, const MemberTask& task) {
  const Index steps = std::lround(std::sqrt(task.budget) * static_cast<double>(recipe.steps));
  return {.steps = steps,
          .batch = std::min(recipe.batch, std::ssize(task.fold.training)),
          .random = task.random,
          .rate = [steps, rate = recipe.rate](
                      Index step) { return rate * std::min(1.0, 2 * cosine_decay(step, steps)); },
          .adam = {.first_decay = 0.8, .second_decay = 0.95}};
}

}  // namespace

ExactMember::ExactMember(const ExactRecipe& recipe, const MemberTask& task, ThreadPool& pool)
    : max_exact_variance_(recipe.max_exact_variance) {
  const ScratchScope scope;
  const Fold<float>& fold = task.fold;
  gp_.emplace(common_bins(task, recipe.bins), fold.features()).initialise(&fold);
  train(*gp_, schedule_of(recipe, task), pool);
  // Conditioning is slow, and a copy may be sent elsewhere and loaded before it predicts.
  condition(fold.sample(1), pool);
}

void ExactMember::blend(ExactMember& other, double share, ThreadPool& pool) {
  Combine<double>{gp_->parameters().learned(), other.gp_->parameters().learned(), share, 1 - share}
      .run();
  gp_->prepare(pool);
}

void ExactMember::condition(In<float> rows, ThreadPool& pool) {
  const ScratchScope scope;
  rows_ = Matrix<float>(rows.top(gp_->features() + 2));
  posterior_.emplace(*gp_, widened<float>(rows_), rows_.cols > max_exact_variance_, pool);
}

Matrix<double> ExactMember::outline_tested(const Fold<float>& fold, ThreadPool& pool) {
  const ScratchScope scope;
  condition(fold.rows->gather(fold.training), pool);
  return ShapedMember::outline_tested(fold, pool);
}

std::vector<double> ExactMember::relevances(In<float> features) const {
  const ScratchScope scope;
  return gp_->relevances(widened<float>(features));
}

View<double> ExactMember::outline(const Inputs<float>& inputs) const {
  const In<float> u = inputs.features;
  const View<double> out = scratch<double>(kRows, u.cols);
  const ScratchScope scope;
  const View<double> latent = posterior_->predict(widened<float>(u));
  for (Index i = 0; i < u.cols; ++i) {
    out[kMean][i] = latent[0][i];
    out[kVariance][i] = latent[1][i] + gp_->noise();
    out[kModelShare][i] = 1 - gp_->noise() / out[kVariance][i];
  }
  return out;
}

// The factor would be most of the file, so loading computes it again.
void ExactMember::serialize(const Node& node, const InputShape& shape, ThreadPool& pool) {
  Bins<double> loaded;
  (node.loading() ? loaded : gp_->bins()).serialize(node.child("bins"), shape.features);
  if (node.loading()) gp_.emplace(std::move(loaded), shape.features);
  node.bounded("noise_floor", gp_->noise_floor(), 1e-12, 1);
  serialize_parameters(node.child("parameters"), *gp_, pool);
  serialize_shape(node);
  node.bounded("max_exact_variance", max_exact_variance_, 1, kMaxLoadedRows);
  node.tensor("rows", rows_, shape.features + 2);
  require_between("the exact GP's number of rows", rows_.cols, 1, kMaxLoadedRows);
  require(gp_->bins().most() <= kMaxLoadedBins && spikes().empty(),
          "the model file is damaged: the exact GP has too many bins, or spikes");
  if (node.loading()) condition(Matrix<float>(rows_), pool);
}

double ExactLearner::work(const MemberTask& task) const {
  return schedule_of(recipe_, task).work();
}

void ExactLearner::finish(Copies& copies, const Examples& examples, ThreadPool& pool) const {
  const ScratchScope scope;
  auto& member = static_cast<ExactMember&>(*copies[0]);
  for (size_t k = 1; k < copies.size(); ++k)
    member.blend(static_cast<ExactMember&>(*copies[k]), 1 / static_cast<double>(k + 1), pool);
  copies.resize(1);
  Trial all{{std::vector<Index>(examples.rows.rows())}};
  std::iota(all.split.training.begin(), all.split.training.end(), 0);
  member.condition(make_fold(examples, all, Random()).rows->gather(all.split.training), pool);
}

}  // namespace askance
