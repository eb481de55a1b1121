#pragma once

#include "askance/deep_gp.h"
#include "models/deep_gp/architecture.h"
#include "train/parameters.h"

namespace askance {

// A deep GP and its training. The values here are the authors'; recipe.cpp has the fast schedule's.
struct DeepGpRecipe : DeepGpArchitecture {
  DeepGpRecipe() = default;
  DeepGpRecipe(const DeepGPOptions& options, Index rows);

  // The same stack without its latent variables, for the first of two stages.
  DeepGpRecipe first_stage() const;

  // Short runs from different starts, of which a collapsed GP goes on from the best.
  std::vector<DeepGpRecipe> pilots() const;

  double adam_rate_at(Index step) const;
  double natural_rate_at(Index step) const;

  Precision precision = Precision::kFloat32;
  // One layer on few rows: every step sees them all, and q(u) is at its optimum.
  bool collapsed = false;
  // With an inducing point on each row, that is the exact GP.
  bool points_on_rows = false;

  Index steps = 20'000;
  Index first_stage_steps = 0;
  Index first_stage_batch = 0;
  Index batch = 512;
  // Cosine decay after a warm-up. Otherwise both rates fall by 2% every 1,000 steps.
  bool cosine = false;
  // The natural rate is at least 1 / (step + 1), so q(u) starts as the mean of the batches' optima.
  bool averages_first_steps = false;
  double adam_rate = 0.005;
  double natural_rate = 0.01;
  double second_decay = 0.999;

  Learning point_learning;
  Learning length_learning;
  Learning mean_learning;  // of the inner q(u)
  Learning mixing_learning = {.gain = 0};
  Learning noise_learning;

  // Where training starts, for standardised rows.
  double lengthscale = 1;  // times the square root of the number of inputs
  double signal = 1;       // the last layer's variance
  double noise = 0.01;     // a variance
  double inner_deviation = 1e-5;
  double latent_deviation = 0.05;
};

}  // namespace askance
