#include <gtest/gtest.h>

#include "askance/askance.h"
#include "fixtures/folder.h"
#include "fixtures/forgery.h"
#include "fixtures/objectives.h"
#include "fixtures/tables.h"

namespace askance {
namespace {

using namespace fixtures;

TEST(Training, RaisesTheBound) {
  AutoencoderOptions options = small_autoencoder();
  options.n_steps = 500;
  options.learning_rate = 0.01;
  const TrainingSummary summary = GPVAE::fit(numbers(100), options).training();
  EXPECT_EQ(summary.steps, 500);
  EXPECT_EQ(summary.rollbacks, 0);
  EXPECT_GT(summary.objective.back(), summary.objective.front() + 1);
}

TEST(Training, CanBeCancelled) {
  DeepGPOptions options = small_deep_gp("LV-GP-GP");
  options.n_steps = 1'000'000'000;
  for (const int threads : {1, 3}) {
    EXPECT_THROW(
        DeepGP::fit(numbers(60), target(60), options, {threads, [](double) { return false; }}),
        Cancelled);
  }
}

TEST(Training, RecoversFromAnAbsurdRate) {
  DeepGPOptions options = small_deep_gp("GP-GP");
  options.natural_rate = 50;
  const DeepGP model = DeepGP::fit(numbers(60), target(60), options);
  EXPECT_GT(model.training().rollbacks, 0);
  for (const double mean : model.predict(numbers(5, 1)).mean()) EXPECT_TRUE(std::isfinite(mean));
}

// Where the first fit stops depends on the clock, and the result must not.
TEST(Training, ResumesFromACheckpointAsIfUnbroken) {
  const Folder folder;
  DeepGPOptions options = small_deep_gp("LV-GP-GP");
  options.schedule = DeepGPSchedule::kFast;
  options.natural_rate = 0.1;
  options.n_steps = 600;
  const auto fit = [&](const Runtime& runtime) {
    return DeepGP::fit(numbers(60), target(60), options, runtime).to_bytes();
  };
  const std::string unbroken = fit({.threads = 1});
  options.checkpoint = {(folder.path / "checkpoint").string(), 7};
  const auto until_saved = [&](double) {
    return !std::filesystem::exists(options.checkpoint.path);
  };
  try {
    fit({1, until_saved});
  } catch (const Cancelled&) {
    EXPECT_TRUE(std::filesystem::exists(options.checkpoint.path));
  }
  EXPECT_TRUE(fit({.threads = 2}) == unbroken);
  EXPECT_TRUE(fit({.threads = 1}) == unbroken);
  options.seed = 1;
  EXPECT_THROW(fit({}), InputError);
}

TEST(Training, RefusesAModelBeyondTheLimitsBeforeItStarts) {
  AutoencoderOptions wide = small_autoencoder();
  wide.hidden.assign(8, limits::kWidth);
  EXPECT_THROW(GPVAE::fit(numbers(20), wide), InputError);
  DeepGPOptions many_paths = small_deep_gp("GP-GP-GP-GP-GP-GP");
  many_paths.width = many_paths.n_paths = limits::kWidth;
  many_paths.n_steps = 0;
  EXPECT_THROW(DeepGP::fit(numbers(20), target(20), many_paths), InputError);
}

TEST(Training, BudgetsBindAFitAndNotTheLoader) {
  DeepGPOptions options = small_deep_gp("GP");
  const std::string bytes = DeepGP::fit(numbers(20), target(20), options).to_bytes();
  EXPECT_NO_THROW(from_bytes(forged(bytes, R"(n_steps\":20)", R"(n_steps\":2000000000)")));
  options.n_steps = 2'000'000'000;
  EXPECT_THROW(DeepGP::fit(numbers(20), target(20), options), InputError);
}

TEST(Training, ALoadedModelFollowsItsFileAndNotTheDefaults) {
  const DeepGP model = DeepGP::fit(numbers(20), target(20), small_deep_gp("LV-GP"));
  const auto spread = [](const Model& any) {
    return any.as<DeepGP>().predict(numbers(1, 1)).deviation()[0];
  };
  for (const std::string name : {"noise_floor", "inducing_jitter"}) {
    const std::string bytes = forged(model.to_bytes(), name + R"(\":1e-06)", name + R"(\":0.5)");
    EXPECT_NE(spread(from_bytes(bytes)), spread(model)) << name;
  }
}

TEST(Training, RefusesUnusableInput) {
  EXPECT_THROW(Detector::fit(numbers(1)), InputError);
  EXPECT_THROW(Detector::fit(Table(20)), InputError);
  EXPECT_THROW(Detector::fit(numbers(20), {.alpha = NAN}), InputError);
  EXPECT_THROW(Regressor::fit(numbers(20), target(19)), InputError);
  EXPECT_THROW(Regressor::fit(numbers(20), std::vector<double>(20, NAN)), InputError);
  EXPECT_THROW(DeepGP::fit(numbers(20), target(20), small_deep_gp("GP-LV")), InputError);
}

}  // namespace
}  // namespace askance
