#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "compute/require.h"
#include "fixtures/objectives.h"
#include "fixtures/tables.h"
#include "models/baselines/conditional_vae.h"
#include "models/baselines/deviation_network.h"
#include "models/members/deep_kernel.h"
#include "models/members/exact_gp.h"
#include "train/executor.h"

namespace askance {
namespace {

using namespace fixtures;

// Compares each parameter's gradient with a central difference along a random direction.
void expect_exact_gradient(Objective<double>& objective, Index batch) {
  constexpr double kStep = 1e-6;
  ThreadPool pool({.threads = 1});
  Parameters<double>& parameters = objective.parameters();
  Executor<double> executor(objective, batch);
  const auto value = [&] { return executor.evaluate(first_rows(batch), Random(5), pool); };
  const double size = 1 + std::abs(value());
  const Matrix<double> gradient(executor.gradient().learned);
  const Matrix<double> start(parameters.learned());
  shake(parameters, Random(6), 1);
  const Matrix<double> direction(parameters.learned());
  add<double>(direction, start, -1);
  EXPECT_GT(dot<double>(gradient, gradient), 1e-4);

  for (const auto& entry : parameters.entries()) {
    const View<double> along = Tensors<double>{direction}[entry.slot];
    const auto moved = [&](double step) {
      copy<double>(parameters.learned(), start);
      add(parameters[entry.slot], along, step);
      return value();
    };
    const double slope = (moved(kStep) - moved(-kStep)) / (2 * kStep);
    EXPECT_NEAR(dot<double>(Tensors<double>{gradient}[entry.slot], along), slope,
                1e-6 * std::abs(slope) + 2e-8 * size)
        << entry.name;
  }
}

void check_autoencoder(AutoencoderKind kind, const AutoencoderOptions& options,
                       const Table& table) {
  SmallAutoencoder fixture(kind, options, table);
  expect_exact_gradient(*fixture.model, table.rows());
}

TEST(Gradient, OfTheGpVaeWithEachKernel) {
  AutoencoderOptions options = small_autoencoder();
  for (const KernelKind kernel : {KernelKind::kRbf, KernelKind::kMatern12, KernelKind::kMatern32,
                                  KernelKind::kMatern52, KernelKind::kAdditive}) {
    for (const bool ard : {false, true}) {
      SCOPED_TRACE(sentence("kernel ", static_cast<int>(kernel), ", ard ", ard));
      options.kernel = kernel;
      options.ard = ard;
      check_autoencoder(AutoencoderKind::kGpVae, options, numbers(45));
    }
  }
}

// More points than a band of the Gram matrix, more latents than a group, more tiles than shards.
TEST(Gradient, OfAGpVaeThatIsSplitEveryWay) {
  AutoencoderOptions options = small_autoencoder();
  options.kernel = KernelKind::kMatern32;
  options.n_inducing = 37;
  options.latent_dim = 6;
  check_autoencoder(AutoencoderKind::kGpVae, options, numbers(170));
}

TEST(Gradient, OfEachAutoencoderOnEachKindOfColumnAndGaps) {
  for (const auto kind :
       {AutoencoderKind::kGpVae, AutoencoderKind::kVae, AutoencoderKind::kInfoVae}) {
    SCOPED_TRACE(static_cast<int>(kind));
    check_autoencoder(kind, small_autoencoder(), untidy(75));
  }
}

TEST(Gradient, OfAnInfoVaeOverSeveralTiles) {
  check_autoencoder(AutoencoderKind::kInfoVae, small_autoencoder(), numbers(270));
}

TEST(Gradient, OfTheBernoulliLikelihoodOnShares) {
  AutoencoderOptions options = small_autoencoder();
  options.likelihood = Likelihood::kBernoulli;
  const Table all = mixed(40);
  check_autoencoder(AutoencoderKind::kGpVae, options,
                    Table(40).add(all.columns()[3]).add(all.columns()[4]));
}

TEST(Gradient, OfEachDeepGp) {
  for (const char* layers :
       {"GP", "GP-GP", "LV-GP", "LV-GP-GP", "GP-LV-GP", "LV-LV-GP-GP", "LV-GP-GP-GP"}) {
    for (const std::string bound : {"vi", "iwvi", "joint iwvi"}) {
      for (const auto posterior : {InnerPosterior::kFull, InnerPosterior::kDiagonal}) {
        SCOPED_TRACE(sentence(layers, ", ", bound, ", posterior ", static_cast<int>(posterior)));
        DeepGPOptions options = small_deep_gp(layers);
        options.inference =
            bound == "vi" ? Inference::kVariational : Inference::kImportanceWeighted;
        options.joint = bound == "joint iwvi";
        options.inner_posterior = posterior;
        SmallDeepGp fixture(options, 30);
        expect_exact_gradient(fixture.stack, 19);
      }
    }
  }
}

TEST(Gradient, OfADeepGpThatCarriesItsLatentVariables) {
  DeepGPOptions options = small_deep_gp("LV-GP-LV-GP-GP");
  options.schedule = DeepGPSchedule::kFast;
  SmallDeepGp fixture(options, 30);
  expect_exact_gradient(fixture.stack, 19);
}

TEST(Gradient, OfTheDeepKernelGp) {
  SmallFold<double> fold(140);
  fold.add_tokens();
  for (Index i = 0; i < 30; ++i) fold.store.values()[4 * i][kFeatures] = 0;
  const std::vector<double> spikes = {0};
  const std::vector<double> gains = {1, 0, 0.5};
  for (const Index width : {0, 4}) {
    SCOPED_TRACE(width);
    const DeepKernelRecipe recipe{.architecture = {.units = 8, .bin_width = width},
                                  .dropout = width > 0 ? 0.2 : 0,
                                  .hidden_share = 0.2};
    DeepKernelGp<double> gp({recipe, fold, gains, spikes});
    gp.initialise(&fold, gains, Random(1));
    shake(gp.parameters(), Random(2), 0.1);
    expect_exact_gradient(gp, 140);
  }
}

TEST(Gradient, OfTheExactGp) {
  const ScratchScope scope;
  const SmallFold<float> fold(40);
  ExactGp gp(Bins<double>(widened<float>(fold.sample(40).top(kFeatures)), 4), kFeatures);
  gp.initialise(&fold);
  shake(gp.parameters(), Random(2), 0.3);
  expect_exact_gradient(gp, 27);
}

TEST(Gradient, OfTheConditionalVae) {
  const RowStore<double> rows = random_rows<double>(70);
  ConditionalVae<double> model(kFeatures, {6, 5});
  model.initialise(&rows, Random(1));
  shake(model.parameters(), Random(2), 0.1);
  expect_exact_gradient(model, 70);
}

// The sign of a row's last entry serves as its label.
TEST(Gradient, OfTheDeviationNetwork) {
  const RowStore<double> rows = random_rows<double>(400);
  DeviationNetwork<double> model(kFeatures + 1, {6});
  model.initialise(&rows, Random(1));
  shake(model.parameters(), Random(2), 1);
  expect_exact_gradient(model, 140);
}

}  // namespace
}  // namespace askance
