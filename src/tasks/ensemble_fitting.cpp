#include "tasks/ensemble_fitting.h"

#include "compute/arithmetic.h"
#include "models/members/exact_member.h"
#include "tasks/ensemble_weights.h"
#include "tasks/member_job.h"

namespace askance {
namespace {

constexpr Index kTile = 64;
constexpr Index kMaxInputs = 256;
// A feature with this share of the highest relevance starts with a gain of one.
constexpr double kFullRelevance = 0.3;
constexpr double kMinGain = 0.1;

// Starting gains for the features of the deep-kernel members. Zero drops a feature.
std::vector<double> gains_from(std::vector<double> relevances) {
  std::vector<double> sorted = relevances;
  std::ranges::sort(sorted, std::greater());
  const double full = kFullRelevance * sorted[0];
  const double least =
      std::max(kMinGain * full, std::ssize(sorted) > kMaxInputs ? sorted[kMaxInputs - 1] : 0);
  for (double& value : relevances)
    value = value < least ? 0 : full > 0 ? std::min(value / full, 1.0) : 1;
  return relevances;
}

// The exact GP's kernel is learned on each fold. Each of those predicts its own fold's rows from
// all the other rows, and the member itself has their mean parameters.
Matrix<double> finish_exact(std::vector<std::unique_ptr<ExactMember>>& members, In<float> rows,
                            Index held_out, ThreadPool& pool) {
  const Matrix<double> moments(2, std::ssize(members) * held_out);
  pool.for_each(std::ssize(members), [&](Index k) {
    members[k]->condition(rows, pool);
    copy(moments.col_range(k * held_out, held_out),
         members[k]->leave_one_out().col_range(k * held_out, held_out));
    members[k]->forget_rows();
  });
  std::vector<double> errors(moments.cols);
  for (Index i = 0; i < moments.cols; ++i)
    errors[i] = (rows[rows.rows - 1][i] - moments[0][i]) / std::sqrt(moments[1][i]);
  ExactMember& member = *members[0];
  for (Index k = 1; k < std::ssize(members); ++k)
    member.blend(*members[k], 1 / static_cast<double>(k + 1), pool);
  member.fit_shape(errors);
  Matrix<double> predictions(Prediction::storage_rows(member.components()), moments.cols);
  member.apply_shape(moments, Prediction::over(predictions).mixture);
  return predictions;
}

// Copies may differ in their number of components; the spare ones have no weight.
Matrix<double> predict_held_out(const Family& family, In<float> rows, Index held_out,
                                ThreadPool& pool) {
  Index components = 0;
  for (const auto& copy : family.copies) components = std::max(components, copy->components());
  Matrix<double> predictions(Prediction::storage_rows(components),
                             std::ssize(family.copies) * held_out);
  fill(Prediction::over(predictions).mixture.variances, 1);
  for (Index k = 0; k < std::ssize(family.copies); ++k) {
    pool.for_ranges(held_out, kTile, [&](Index first, Index count) {
      Prediction out = Prediction::over(predictions.col_range(k * held_out + first, count));
      out.mixture = out.mixture.row_range(0, family.copies[k]->components());
      family.copies[k]->predict(rows.top(rows.rows - 1).col_range(k * held_out + first, count),
                                out);
    });
  }
  return predictions;
}

Matrix<double> mix(const std::vector<Family>& families,
                   const std::vector<Matrix<double>>& predictions) {
  Index components = 0;
  for (const Matrix<double>& part : predictions)
    components += Prediction::over(part).mixture.components();
  Matrix<double> mixed(Prediction::storage_rows(components), predictions[0].cols);
  Index first = 0;
  for (size_t a = 0; a < families.size(); ++a) {
    const Mixture<double> part = Prediction::over(predictions[a]).mixture;
    const Mixture<double> out = Prediction::over(mixed).mixture.row_range(first, part.components());
    Combine<double>{out.weights, part.weights, families[a].weight}.run();
    copy(out.means, part.means);
    copy(out.variances, part.variances);
    first += part.components();
  }
  return mixed;
}

}  // namespace

FittedEnsemble fit_ensemble(const RowStore<float>& rows, Effort effort, uint64_t seed,
                            const MemberDelegate& delegate, ThreadPool& pool) {
  const ScratchScope scope;
  const Index features = rows.width() - 2;
  MemberJob job(rows, effort, seed);
  const EnsemblePlan& plan = job.plan;
  const std::vector<Index>& order = job.order;
  const Index validated = plan.folds * plan.held_out;
  // The held-out rows come first.
  const Matrix<float> ordered(
      rows.gather(std::span(order).first(plan.has_exact ? order.size() : validated))
          .top(features + 1));
  const bool learns_exact = plan.has_exact || plan.screens;
  for (Index i = 0; i < job.count(); ++i) pool.expect(job.work(i));
  if (learns_exact)
    pool.expect(static_cast<double>(plan.folds * plan.exact_steps * plan.exact_batch));

  std::vector<std::unique_ptr<ExactMember>> exact(learns_exact ? plan.folds : 0);
  const View<double> sample = widened<float>(
      rows.gather(std::span(order).first(std::min<size_t>(order.size(), 2000))).top(features));
  const Bins<double> bins(sample, plan.exact_bins);
  pool.for_each(std::ssize(exact), [&](Index k) {
    exact[k] = std::make_unique<ExactMember>(bins, job.folds[k], plan.exact_steps, plan.exact_batch,
                                             Random(seed).fork(1).fork(k), pool);
    if (plan.screens)
      std::ranges::copy(gains_from(exact[k]->gp().relevances(sample)), job.gains[k]);
  });

  std::vector<std::unique_ptr<Member>> copies = job.train_all(delegate, pool);
  std::vector<Family> families;
  for (Index i = 0; i < job.count(); ++i) {
    if (i % plan.folds == 0) families.push_back({job.kind(i)});
    families.back().copies.push_back(std::move(copies[i]));
  }

  std::vector<Matrix<double>> predictions;
  predictions.reserve(families.size() + 1);
  for (const Family& family : families)
    predictions.push_back(predict_held_out(family, ordered, plan.held_out, pool));
  if (plan.has_exact) {
    predictions.push_back(finish_exact(exact, ordered, plan.held_out, pool));
    families.push_back({MemberKind::kExact});
  }
  Matrix<double> targets(widened<float>(ordered.row(features).left(validated)));
  choose_weights(families, predictions, targets, pool);
  if (plan.has_exact && families.back().weight > 0) {
    exact[0]->keep_for_prediction(ordered, pool);
    families.back().copies.push_back(std::move(exact[0]));
  }
  Matrix<double> held_out = mix(families, predictions);
  return {Ensemble(std::move(families)), std::move(held_out), std::move(targets)};
}

}  // namespace askance
