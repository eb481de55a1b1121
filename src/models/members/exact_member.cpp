#include "models/members/exact_member.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "train/trainer.h"

namespace askance {
namespace {

constexpr Index kBinSample = 2000;
// Loading takes the cube of the rows in time.
constexpr Index kMaxLoadedRows = 6000;
constexpr Index kMaxLoadedBins = 16;
constexpr Index kBand = 48;
// With this much noise for each unit of prior variance, rounding to float is lost in the noise.
constexpr double kNoiseForFloat = 2e-4;

template <class T>
View<double> explained(In<T> inverse, In<T> k) {
  const View<T> whitened = scratch_like(k);
  multiply(whitened, lower(inverse), k);
  const View<double> wide = widened<T>(whitened);
  ColumnDots<double>{wide[0], wide, wide}.run();
  return wide.row(0);
}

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

ExactMember::ExactMember(const ExactRecipe& recipe, const MemberTask& task, ThreadPool& pool) {
  const ScratchScope scope;
  const Fold<float>& fold = task.fold;
  gp_.emplace(common_bins(task, recipe.bins), fold.features()).initialise(&fold);
  train(*gp_, schedule_of(recipe, task), pool);
  // A factor is large, so a copy has one of its whole fold only while it needs it.
  condition(fold.sample(1), false, pool);
}

void ExactMember::blend(ExactMember& other, double share, ThreadPool& pool) {
  Combine<double>{gp_->parameters().learned(), other.gp_->parameters().learned(), share, 1 - share}
      .run();
  gp_->prepare(pool);
}

void ExactMember::condition(In<float> rows, bool may_narrow, ThreadPool& pool) {
  const ScratchScope scope;
  const Index n = rows.cols;
  rows_ = Matrix<float>(rows.top(gp_->features() + 2));
  const View<double> wide = widened<float>(rows_);
  const ExactGp::Inputs in = gp_->inputs(wide);
  const ExactGp::Inputs by_row = gp_->turned(in);
  turned_[0] = Matrix<double>(by_row.shares);
  for (Index part = 0; part < ExactGp::kParts; ++part)
    turned_[1 + part] = Matrix<double>(by_row.scaled[part]);

  const Matrix<double> k(n, n);
  pool.for_ranges(n, kBand, [&](Index first, Index count) {
    const auto band = [&](View<double> all) { return all.row_range(first, count); };
    const auto rest = [&](View<double> all) { return all.col_range(first, n - first); };
    gp_->kernel(rest(band(k)),
                {band(by_row.shares), {band(by_row.scaled[0]), band(by_row.scaled[1])}},
                {rest(in.shares), {rest(in.scaled[0]), rest(in.scaled[1])}});
  });
  gp_->add_noise(k, wide[wide.rows - 1]);
  inverse_ = Matrix<double>(n, n);
  require(invert_cholesky(inverse_, k), "the exact GP's covariance is not positive definite");
  const View<double> whitened = scratch_zeros<double>(1, n);
  AddRowDots<double>{whitened[0], inverse_, wide.row(wide.rows - 2).repeated(n)}.run();
  alpha_ = Matrix<double>(1, n);
  multiply<double>(alpha_, whitened, lower(inverse_));
  narrow_inverse_ = {};
  const double least_noise = gp_->noise() / std::ranges::max(wide.span(wide.rows - 1));
  if (!may_narrow ||
      least_noise < kNoiseForFloat * std::ranges::max(gp_->prior_variance(in).span()))
    return;
  narrow_inverse_ = Matrix<float>(n, n);
  Narrow<float>{narrow_inverse_, inverse_}.run();
  inverse_ = {};
}

Matrix<double> ExactMember::outline_tested(const Fold<float>& fold, ThreadPool& pool) {
  const ScratchScope scope;
  condition(fold.rows->gather(fold.training), true, pool);
  Matrix<double> out = ShapedMember::outline_tested(fold, pool);
  condition(fold.sample(1), false, pool);
  return out;
}

std::vector<double> ExactMember::relevances(In<float> features) const {
  const ScratchScope scope;
  return gp_->relevances(widened<float>(features));
}

View<double> ExactMember::outline(const Inputs<float>& inputs) const {
  const In<float> u = inputs.features;
  const View<double> out = scratch<double>(kRows, u.cols);
  const ScratchScope scope;
  const ExactGp::Inputs in = gp_->inputs(widened<float>(u));
  const View<double> k = scratch<double>(rows_.cols, u.cols);
  gp_->kernel(k, {turned_[0], {turned_[1], turned_[2]}}, in);
  multiply<double>(out.row(kMean), alpha_, k);
  const View<double> variance = gp_->prior_variance(in);
  add(variance,
      narrow_inverse_ ? explained<float>(narrow_inverse_, narrowed<float>(k))
                      : explained<double>(inverse_, k),
      -1);
  for (Index i = 0; i < u.cols; ++i) {
    out[kVariance][i] = std::max(variance[0][i], 0.0) + gp_->noise();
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
  node.tensor("rows", rows_, shape.features + 2);
  require_between("the exact GP's number of rows", rows_.cols, 1, kMaxLoadedRows);
  require(gp_->bins().most() <= kMaxLoadedBins && spikes().empty(),
          "the model file is damaged: the exact GP has too many bins, or spikes");
  if (node.loading()) condition(Matrix<float>(rows_), true, pool);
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
  member.condition(make_fold(examples, all, Random()).rows->gather(all.split.training), true, pool);
}

}  // namespace askance
