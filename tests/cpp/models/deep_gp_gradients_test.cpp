#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "compute/require.h"
#include "fixtures/objectives.h"
#include "train/executor.h"

namespace askance {
namespace {

using namespace fixtures;

// A central difference for each entry of each parameter.
void expect_exact_partials(SmallDeepGp& fixture) {
  constexpr double kStep = 1e-6;
  const Index rows = fixture.rows.rows();
  Executor<double> executor(fixture.stack, rows);
  const auto value = [&] { return executor.evaluate(first_rows(rows), Random(5), fixture.pool); };
  value();
  const Matrix<double> gradient(executor.gradient().learned);
  EXPECT_GT(dot<double>(gradient, gradient), 1e-4);
  for (const auto& [name, slot, learning] : fixture.stack.parameters().entries()) {
    for (Index i = 0; i < slot.rows * slot.cols && !name.starts_with("lv"); ++i) {
      double& entry = fixture.stack.parameters()[slot][i / slot.cols][i % slot.cols];
      const double start = std::exchange(entry, entry + kStep);
      const double above = value();
      entry = start - kStep;
      const double slope = (above - value()) / (2 * kStep);
      entry = start;
      EXPECT_NEAR(Tensors<double>{gradient}[slot][i / slot.cols][i % slot.cols], slope,
                  1e-5 * std::abs(slope) + 1e-7)
          << name << " " << i;
    }
  }
}

std::vector<double> uneven_weights(Index rows) {
  std::vector<double> weights(rows);
  for (Index i = 0; i < rows; ++i) weights[i] = 0.5 + static_cast<double>(i % 4);
  return weights;
}

TEST(Gradient, OfAWeightedDeepGpWithEachKernel) {
  const std::vector<double> weights = uneven_weights(19);
  for (const KernelKind kernel : {KernelKind::kRbf, KernelKind::kMatern12, KernelKind::kMatern32,
                                  KernelKind::kMatern52, KernelKind::kAdditive}) {
    for (const auto inference : {Inference::kImportanceWeighted, Inference::kVariational}) {
      SCOPED_TRACE(
          sentence("kernel ", static_cast<int>(kernel), ", ", static_cast<int>(inference)));
      DeepGPOptions options = small_deep_gp("LV-GP-GP");
      options.kernel = kernel;
      options.inference = inference;
      options.inner_posterior = InnerPosterior::kDiagonal;
      SmallDeepGp fixture(options, 19);
      fixture.stack.set_rows(&fixture.rows, weights);
      expect_exact_partials(fixture);
    }
  }
}

// q(u) is solved for again at each evaluation, and the gradient ignores that.
TEST(Gradient, OfTheCollapsedBound) {
  DeepGPOptions options;
  options.layers = "GP";
  options.n_inducing = 6;
  SmallDeepGp fixture(options, 19);
  ASSERT_TRUE(fixture.stack.recipe().collapsed);
  const std::vector<double> weights = uneven_weights(19);
  fixture.stack.set_rows(&fixture.rows, weights);
  expect_exact_partials(fixture);
}

}  // namespace
}  // namespace askance
