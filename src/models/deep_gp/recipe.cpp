#include "models/deep_gp/recipe.h"

#include <cmath>

#include "train/trainer.h"

namespace askance {

DeepGpRecipe::DeepGpRecipe(const DeepGPOptions& options, Index rows) {
  hidden = parse_hidden_layers(options.layers);
  points = options.n_inducing;
  width = options.width;
  importance_weighted = options.inference == Inference::kImportanceWeighted;
  joint = importance_weighted && options.joint;
  const bool has_latent = std::ranges::count(hidden, LayerKind::kLatent) > 0;
  samples = has_latent ? options.n_importance : 1;
  if (options.schedule == DeepGPSchedule::kFast) {
    diagonal = carry_latent = brisk = true;
    steps = std::clamp<Index>(rows + rows / 4, 2000, 16'000);
    batch = has_latent ? 128 : 256;
    adam_rate = 0.02;
    natural_rate = 0.05;
    second_decay = 0.99;
    mean_gain = 5;
    point_gain = 2;
    mixing_gain = 1;
    noise = inner_deviation = 0.1;
    latent_deviation = 0.7;
  }
  if (options.inner_posterior) diagonal = *options.inner_posterior == InnerPosterior::kDiagonal;
  steps = options.n_steps.value_or(steps);
  batch = std::min(options.batch_size.value_or(batch), rows);
  adam_rate = options.learning_rate.value_or(adam_rate);
  natural_rate = options.natural_rate.value_or(natural_rate);
  if (brisk && has_latent) first_stage_steps = steps * 4 / 11;
  steps -= first_stage_steps;
}

DeepGpRecipe DeepGpRecipe::first_stage() const {
  DeepGpRecipe plain = *this;
  std::erase(plain.hidden, LayerKind::kLatent);
  plain.samples = 1;
  plain.steps = std::exchange(plain.first_stage_steps, 0);
  plain.batch = 2 * batch;
  return plain;
}

namespace {

double decay(const DeepGpRecipe& recipe, Index step) {
  const Index thousands = step / 1000;
  return recipe.brisk ? cosine_decay(step, recipe.steps) : std::pow(0.98, thousands);
}

}  // namespace

double DeepGpRecipe::adam_rate_at(Index step) const {
  return adam_rate * decay(*this, step) *
         (brisk ? std::min(static_cast<double>(step) / 50, 1.0) : 1);
}

double DeepGpRecipe::natural_rate_at(Index step) const {
  return std::max(natural_rate * decay(*this, step), brisk ? 1 / static_cast<double>(step + 1) : 0);
}

}  // namespace askance
