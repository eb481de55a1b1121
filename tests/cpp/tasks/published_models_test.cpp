#include <gtest/gtest.h>

#include "askance/askance.h"
#include "fixtures/objectives.h"
#include "fixtures/tables.h"

// The Python tests check the values. These check that C++ reaches them.
namespace askance {
namespace {

using namespace fixtures;

TEST(PublishedModels, ADeepGpShowsWhatItWasGiven) {
  DeepGPOptions options = small_deep_gp("LV-GP-GP");
  options.kernel = KernelKind::kMatern52;
  options.inducing_points = numbers(4, 1);
  options.lengthscales = {{1.5}};
  options.noise_std = 0.25;
  options.fixed = {.lengthscales = true, .noise_std = true};
  const DeepGP model = DeepGP::fit({numbers(30), target(30), std::vector(30, 2.0)}, options);
  EXPECT_NEAR(model.noise_std(), 0.25, 1e-6);
  ASSERT_EQ(model.layers().size(), 2U);
  for (const GpLayer& layer : model.layers()) {
    EXPECT_EQ(layer.inducing_points.rows, 4);
    EXPECT_NEAR(layer.lengthscales[0], 1.5, 1e-6);
  }
  EXPECT_EQ(model.layers()[0].inputs.back(), "w0");
  EXPECT_EQ(model.latent_posterior(numbers(30), target(30)).mean.rows, 30);
}

TEST(PublishedModels, AWatchedFitIsTheSameOnAnyNumberOfThreads) {
  DeepGPOptions options;
  options.n_inducing = 6;
  options.n_steps = 60;
  options.training.early_stopping = true;
  options.training.validation_fraction = 0.5;
  options.training.warm_start = DeepGP::fit(numbers(200), target(200), options);
  Index calls = 0;
  options.training.callback = [&](const TrainingStep& now) { return ++calls > 0 && now.step < 9; };
  const auto fit = [&](int threads) {
    return DeepGP::fit(numbers(200), target(200), options, {.threads = threads}).to_bytes();
  };
  EXPECT_TRUE(fit(1) == fit(3));
  EXPECT_EQ(calls, 18);
  options.training.warm_start = GPVAE::fit(numbers(20), small_autoencoder());
  EXPECT_THROW(fit(1), InputError);
}

TEST(PublishedModels, AGpVaesSamplesAreATableThatItCanRead) {
  const GPVAE model = GPVAE::fit(mixed(60), small_autoencoder());
  const Table invented = model.to_table(model.sample(5, 0));
  for (size_t c = 0; c < model.columns().size(); ++c) {
    EXPECT_EQ(invented.columns()[c].name, model.columns()[c].name);
    EXPECT_EQ(invented.columns()[c].kind, model.columns()[c].kind);
  }
  for (const double bound : model.bound(invented)) EXPECT_TRUE(std::isfinite(bound));
  EXPECT_EQ(model.encoder().targets.cols, 3);
  EXPECT_THROW(model.to_table({1, 1}), InputError);
}

}  // namespace
}  // namespace askance
