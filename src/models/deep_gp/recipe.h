#pragma once

#include "askance/deep_gp.h"
#include "models/deep_gp/architecture.h"

namespace askance {

// A deep GP and its training. The defaults are the authors'.
struct DeepGpRecipe : DeepGpArchitecture {
  DeepGpRecipe() = default;
  DeepGpRecipe(const DeepGPOptions& options, Index rows);

  // The same stack without its latent variables, for the first of two stages.
  DeepGpRecipe first_stage() const;

  double adam_rate_at(Index step) const;
  double natural_rate_at(Index step) const;

  Index steps = 20'000;
  Index first_stage_steps = 0;
  Index batch = 512;
  // Cosine decay, a ramp on Adam's rate, and a natural rate of at least 1 / (step + 1). Otherwise
  // both rates fall by 2% every 1,000 steps.
  bool brisk = false;
  double adam_rate = 0.005;
  double natural_rate = 0.01;
  double second_decay = 0.999;
  double mean_gain = 1;
  double point_gain = 1;
  double mixing_gain = 0;
  double noise = 0.01;
  double inner_deviation = 1e-5;
  double latent_deviation = 0.05;
};

}  // namespace askance
