#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "fixtures/objectives.h"
#include "models/deep_gp/function_draw.h"
#include "models/deep_gp/paths.h"
#include "plain_gp.h"
#include "train/executor.h"

namespace askance {
namespace {

using namespace fixtures;

double bound(SmallDeepGp& fixture, Random random = {}) {
  const Index rows = fixture.rows.rows();
  return Executor<double>(fixture.stack, rows).evaluate(first_rows(rows), random, fixture.pool);
}

void unit_natural_step(SmallDeepGp& fixture) {
  const Index rows = fixture.rows.rows();
  Executor<double> executor(fixture.stack, rows);
  executor.evaluate(first_rows(rows), {}, fixture.pool);
  fixture.stack.update(0, 1, executor.gradient());
}

// The two differ by the jitter on the inducing points, over the noise.
TEST(DeepGp, OneLayerWithItsPointsOnTheDataIsTheExactGp) {
  constexpr Index kRows = 20;
  const ScratchScope scope;
  DeepGPOptions options = small_deep_gp("GP");
  options.n_inducing = kRows;
  SmallDeepGp fixture(options, kRows);
  const View<double> rows = fixture.rows.values();
  const OutputLayer<double>& last = fixture.stack.last();
  copy(last.whitening().kernel().points(), rows.left(kFeatures));
  fill(last.whitening().kernel().log_lengths(), 0);
  unit_natural_step(fixture);

  const auto k = [&](const double* a, const double* b) {
    return last.signal() * std::exp(-squared_distance(a, b, kFeatures) / 2);
  };
  const PlainGp exact(
      kRows, [&](Index i, Index j) { return k(rows[i], rows[j]) + (i == j) * last.noise(); });
  const auto y = [&](Index i) { return rows[i][kFeatures]; };
  EXPECT_NEAR(bound(fixture), exact.log_evidence(y) / kRows, 1e-5);

  const Matrix<double> fresh(5, kFeatures), x(kFeatures, 5);
  fill_normal<double>(fresh, Random(9));
  transpose<double>(x, fresh);
  const Prediction prediction = Prediction::in_scratch(1, x.cols);
  Paths<double>(fixture.stack, PathSettings::of(8, 0)).predict(x, prediction);
  for (Index c = 0; c < x.cols; ++c) {
    const auto cross = [&](Index i) { return k(rows[i], fresh[c]); };
    const double variance = last.signal() - exact.form(cross, cross);
    EXPECT_NEAR(prediction.mixture.means[0][c], exact.form(cross, y), 1e-5);
    EXPECT_NEAR(prediction.mixture.variances[0][c], variance + last.noise(), 1e-5);
    EXPECT_NEAR(prediction.model_variance[c], variance, 1e-5);
  }
}

TEST(DeepGp, AUnitNaturalStepLandsOnTheOptimum) {
  for (const char* layers : {"GP", "GP-GP", "LV-GP-GP"}) {
    SCOPED_TRACE(layers);
    DeepGPOptions options = small_deep_gp(layers);
    options.inference = Inference::kVariational;
    SmallDeepGp fixture(options, 40);
    const double before = bound(fixture);
    unit_natural_step(fixture);
    const double best = bound(fixture);
    EXPECT_GT(best, before + 1e-4);

    const View<double> q = fixture.stack.parameters().wide_learned();
    const Matrix<double> optimum(q), nudge(q);
    for (const double size : {1e-3, -1e-3}) {
      fill_normal<double>(nudge, Random(4), size);
      add<double>(q, nudge);
      EXPECT_LT(bound(fixture), best);
      copy<double>(q, optimum);
    }
    unit_natural_step(fixture);
    EXPECT_NEAR(bound(fixture), best, 1e-12);
  }
}

TEST(DeepGp, TheBoundRisesWithTheImportanceSamples) {
  constexpr double kThreeErrors = 0.045;  // of a difference of two means over 5,000 rows
  SmallDeepGp source(small_deep_gp("LV-GP-GP"), 100);
  const auto mean_bound = [&](Inference inference, Index samples) {
    DeepGPOptions options = small_deep_gp("LV-GP-GP");
    options.inference = inference;
    options.n_importance = samples;
    SmallDeepGp fixture(options, 100);
    copy(fixture.stack.parameters().learned(), source.stack.parameters().learned());
    copy(fixture.stack.parameters().wide_learned(), source.stack.parameters().wide_learned());
    double sum = 0;
    for (Index repeat = 0; repeat < 50; ++repeat) sum += bound(fixture, Random(repeat));
    return sum / 50;
  };
  double last = mean_bound(Inference::kImportanceWeighted, 1);
  EXPECT_NEAR(last, mean_bound(Inference::kVariational, 1), kThreeErrors);
  for (const Index samples : {2, 5, 20}) {
    const double next = mean_bound(Inference::kImportanceWeighted, samples);
    EXPECT_GT(next, last + kThreeErrors) << samples;
    last = next;
  }
}

TEST(DeepGp, FunctionDrawsMatchThePredictiveMoments) {
  constexpr Index kDraws = 1500;
  for (const char* layers : {"GP", "LV-GP-GP"}) {
    SCOPED_TRACE(layers);
    const ScratchScope scope;
    const SmallDeepGp fixture(small_deep_gp(layers), 40);
    const Matrix<double> x(kFeatures, 4), draws(kDraws, 4);
    fill_normal<double>(x, Random(9));
    for (Index s = 0; s < kDraws; ++s) {
      const ScratchScope draw_scope;
      copy(draws.row(s), FunctionDraw<double>(fixture.stack, Random(s), false).evaluate(x, 0));
    }
    const View<double> drawn = moments(
        {scratch_filled<double>(kDraws, 4, 1.0 / kDraws), draws, scratch_zeros<double>(kDraws, 4)});
    const Paths<double> paths(fixture.stack, PathSettings::of(2000, 0));
    const Prediction prediction = Prediction::in_scratch(paths.count(), x.cols);
    paths.predict(x, prediction);
    const View<double> predicted = moments(prediction.mixture);
    for (Index c = 0; c < x.cols; ++c) {
      const double variance = predicted[1][c] - fixture.stack.last().noise();
      EXPECT_NEAR(drawn[0][c], predicted[0][c], 4 * std::sqrt(variance / kDraws));
      EXPECT_NEAR(drawn[1][c] / variance, 1, 4 * std::sqrt(3.0 / kDraws));
    }
  }
}

}  // namespace
}  // namespace askance
