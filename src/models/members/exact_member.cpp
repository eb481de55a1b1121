#include "models/members/exact_member.h"

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "train/trainer.h"

namespace askance {
namespace {

constexpr double kRate = 0.25;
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

}  // namespace

ExactMember::ExactMember(const Bins<double>& bins, const Fold<float>& fold, Index steps,
                         Index batch, Random random, ThreadPool& pool) {
  gp_.emplace(bins, fold.features()).initialise(&fold);
  const Index rows = std::ssize(fold.training);
  const Schedule schedule{
      .steps = steps,
      .batch = std::min(batch, rows),
      .random = random,
      .rate = [&](Index step) { return kRate * std::min(1.0, 2 * cosine_decay(step, steps)); },
      .adam = {.first_decay = 0.8, .second_decay = 0.95}};
  train(*gp_, schedule, pool);
}

void ExactMember::blend(ExactMember& other, double share, ThreadPool& pool) {
  Combine<double>{gp_->parameters().learned(), other.gp_->parameters().learned(), share, 1 - share}
      .run();
  gp_->prepare(pool);
}

void ExactMember::condition(In<float> rows, ThreadPool& pool) {
  const ScratchScope scope;
  const Index n = rows.cols;
  rows_ = Matrix<float>(rows);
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
  add_to_diagonal<double>(k, gp_->noise());
  inverse_ = Matrix<double>(n, n);
  require(invert_cholesky(inverse_, k), "the exact GP's covariance is not positive definite");
  const View<double> whitened = scratch_zeros<double>(1, n);
  AddRowDots<double>{whitened[0], inverse_, wide.row(wide.rows - 1).repeated(n)}.run();
  alpha_ = Matrix<double>(1, n);
  multiply<double>(alpha_, whitened, lower(inverse_));
}

Matrix<double> ExactMember::leave_one_out() const {
  Matrix<double> moments(2, rows_.cols);
  ColumnDots<double>{moments[1], inverse_, inverse_}.run();
  for (Index i = 0; i < rows_.cols; ++i) {
    moments[1][i] = 1 / moments[1][i];
    moments[0][i] = rows_[rows_.rows - 1][i] - alpha_[0][i] * moments[1][i];
  }
  return moments;
}

void ExactMember::forget_rows() { inverse_ = {}; }

void ExactMember::keep_for_prediction(In<float> rows, ThreadPool& pool) {
  const ScratchScope scope;
  condition(rows, pool);
  if (gp_->noise() <
      kNoiseForFloat *
          std::ranges::max(gp_->prior_variance(gp_->inputs(widened<float>(rows_))).span()))
    return;
  narrow_inverse_ = Matrix<float>(inverse_.rows, inverse_.cols);
  Narrow<float>{narrow_inverse_, inverse_}.run();
  forget_rows();
}

void ExactMember::apply_shape(In<double> moments, const Mixture<double>& out) const {
  for (Index c = 0; c < kShapeComponents; ++c) {
    for (Index i = 0; i < moments.cols; ++i) {
      out.weights[c][i] = shape_[0][c];
      out.means[c][i] = moments[0][i] + shape_[1][c] * std::sqrt(moments[1][i]);
      out.variances[c][i] = shape_[2][c] * moments[1][i];
    }
  }
}

void ExactMember::predict(In<float> u, const Prediction& out) const {
  const ScratchScope scope;
  const ExactGp::Inputs in = gp_->inputs(widened<float>(u));
  const View<double> k = scratch<double>(rows_.cols, u.cols);
  const View<double> moments = scratch<double>(2, u.cols);
  gp_->kernel(k, {turned_[0], {turned_[1], turned_[2]}}, in);
  multiply<double>(moments.row(0), alpha_, k);
  const View<double> variance = gp_->prior_variance(in);
  add(variance,
      narrow_inverse_ ? explained<float>(narrow_inverse_, narrowed<float>(k))
                      : explained<double>(inverse_, k),
      -1);
  for (Index i = 0; i < u.cols; ++i) moments[1][i] = std::max(variance[0][i], 0.0) + gp_->noise();
  apply_shape(moments, out.mixture);
  const View<double> total = askance::moments(out.mixture).row(1);
  for (Index i = 0; i < u.cols; ++i)
    out.model_variance[i] = total[0][i] * (1 - gp_->noise() / moments[1][i]);
}

// The factor would be most of the file, so loading computes it again.
void ExactMember::serialize(const Node& node, Index features, ThreadPool& pool) {
  Bins<double> loaded;
  (node.loading() ? loaded : gp_->bins()).serialize(node.child("bins"), features);
  if (node.loading()) gp_.emplace(std::move(loaded), features);
  serialize_parameters(node.child("parameters"), *gp_, pool);
  node.tensor("shape", shape_, 3, kShapeComponents);
  node.tensor("rows", rows_, features + 1);
  require_between("the exact GP's number of rows", rows_.cols, 1, kMaxRows);
  require(gp_->bins().most() <= kMaxBins,
          "the model file is damaged: the exact GP has too many bins");
  if (node.loading()) keep_for_prediction(Matrix<float>(rows_), pool);
}

}  // namespace askance
