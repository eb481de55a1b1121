#include "models/deep_gp/recipe.h"

#include <array>
#include <cmath>

#include "train/trainer.h"

namespace askance {
namespace {

constexpr double kWarmUpSteps = 50;
// Up to here, a step on all the rows costs about as much as one on a batch.
constexpr Index kMaxCollapsedRows = 512;

struct PilotStart {
  double lengthscale, signal, noise;
};
// The marginal likelihood often has an optimum for each of these readings of the rows.
constexpr std::array<PilotStart, 4> kPilotStarts = {{
    {.lengthscale = 1, .signal = 1, .noise = 0.1},      // noisy
    {.lengthscale = 1, .signal = 10, .noise = 1e-6},    // free of noise
    {.lengthscale = 3, .signal = 100, .noise = 1e-3},   // nearly a polynomial
    {.lengthscale = 0.25, .signal = 1, .noise = 0.01},  // rough
}};

void use_fast_schedule(DeepGpRecipe& recipe, Index rows) {
  recipe.diagonal = recipe.carry_latent = recipe.cosine = recipe.averages_first_steps = true;
  // Some 500 passes. Small tables overfit beyond that, and large ones gain little.
  recipe.steps = std::clamp<Index>(2 * rows, 2000, 14'000);
  // The gradient's noise shakes the layers, and the likelihood's noise cannot fall below that.
  recipe.batch = 256;
  recipe.adam_rate = 0.02;
  // The last layer must keep up with the layers that move its inputs.
  recipe.natural_rate = 0.3;
  recipe.second_decay = 0.99;  // the gradient's size changes as the noise falls
  // Adam moves every entry alike, so each gain follows how far that kind of parameter must go. The
  // mixing has the least way, and shakes every later layer.
  recipe.mean_learning.gain = 5;
  recipe.length_learning.gain = 3;
  recipe.point_learning.gain = 2;
  recipe.mixing_learning.gain = 0.3;
  // Nearer to where they end than the authors' values, which take thousands of steps to leave.
  recipe.noise = recipe.inner_deviation = 0.1;
  recipe.latent_deviation = 0.7;
}

// Small noise couples q(u) so tightly to the kernel that they cannot move in turns. With q(u)
// solved for, the gradient is exact, and a few hundred long steps reach the optimum.
void collapse(DeepGpRecipe& recipe, const DeepGPOptions& options, Index rows) {
  recipe.collapsed = true;
  recipe.batch = rows;
  recipe.steps = 400;
  recipe.adam_rate = 0.1;
  recipe.second_decay = 0.9;  // the gradient falls by orders of magnitude on the way
  recipe.length_learning = {};
  recipe.point_learning = {.gain = 0.3};
  recipe.precision = Precision::kFloat64;
  recipe.points_on_rows = !options.inducing_points && rows <= options.n_inducing;
  if (!recipe.points_on_rows) return;
  recipe.points = rows;
  recipe.point_learning = {.gain = 0};
}

void apply_choices(DeepGpRecipe& recipe, const DeepGPOptions& options, Index rows) {
  if (options.inner_posterior)
    recipe.diagonal = *options.inner_posterior == InnerPosterior::kDiagonal;
  recipe.steps = options.n_steps.value_or(recipe.steps);
  recipe.batch = std::min(options.batch_size.value_or(recipe.batch), rows);
  recipe.adam_rate = options.learning_rate.value_or(recipe.adam_rate);
  recipe.natural_rate = options.natural_rate.value_or(recipe.natural_rate);
  recipe.precision = options.dtype.value_or(recipe.precision);
  if (options.fixed.inducing_points) recipe.point_learning = {.gain = 0};
  if (options.fixed.lengthscales) recipe.length_learning = {.gain = 0};
  if (options.fixed.noise_std) recipe.noise_learning = {.gain = 0};
}

double decay(const DeepGpRecipe& recipe, Index step) {
  const Index thousands = step / 1000;
  return recipe.cosine ? cosine_decay(step, recipe.steps) : std::pow(0.98, thousands);
}

}  // namespace

DeepGpRecipe::DeepGpRecipe(const DeepGPOptions& options, Index rows) {
  hidden = parse_hidden_layers(options.layers);
  kernel = static_cast<KernelFamily>(options.kernel);
  points = options.inducing_points ? options.inducing_points->rows() : options.n_inducing;
  width = options.width;
  importance_weighted = options.inference == Inference::kImportanceWeighted;
  joint = importance_weighted && options.joint;
  const bool has_latent = std::ranges::count(hidden, LayerKind::kLatent) > 0;
  samples = has_latent ? options.n_importance : 1;

  const bool fast = options.schedule == DeepGPSchedule::kFast;
  if (fast) use_fast_schedule(*this, rows);
  if (fast && hidden.empty() && !options.natural_rate &&
      options.batch_size.value_or(std::max(kMaxCollapsedRows, points)) >= rows) {
    collapse(*this, options, rows);
  }
  apply_choices(*this, options, rows);
  // The jitter scales with the amplitude, which on a smooth function is far above the noise.
  if (collapsed && precision == Precision::kFloat64) {
    inducing_jitter = 1e-12;
    noise_floor = 1e-8;
  }
  if (options.training.warm_start) {
    averages_first_steps = false;
  } else if (fast && has_latent) {
    first_stage_steps = steps * 4 / 11;
    first_stage_batch = std::min(2 * batch, rows);  // a row costs one sample there
    steps -= first_stage_steps;
    reads_residual = first_stage_steps > 0;
  }
}

DeepGpRecipe DeepGpRecipe::first_stage() const {
  DeepGpRecipe plain = *this;
  std::erase(plain.hidden, LayerKind::kLatent);
  plain.samples = 1;
  plain.steps = std::exchange(plain.first_stage_steps, 0);
  plain.batch = first_stage_batch;
  return plain;
}

std::vector<DeepGpRecipe> DeepGpRecipe::pilots() const {
  if (!collapsed || steps < 4) return {};
  std::vector<DeepGpRecipe> all;
  for (const PilotStart& start : kPilotStarts) {
    DeepGpRecipe& pilot = all.emplace_back(*this);
    pilot.steps = std::min<Index>(steps / 4, 100);
    pilot.lengthscale = start.lengthscale;
    pilot.signal = start.signal;
    pilot.noise = start.noise;
  }
  return all;
}

double DeepGpRecipe::adam_rate_at(Index step) const {
  return adam_rate * decay(*this, step) *
         (cosine ? std::min(static_cast<double>(step) / kWarmUpSteps, 1.0) : 1);
}

double DeepGpRecipe::natural_rate_at(Index step) const {
  return std::max(natural_rate * decay(*this, step),
                  averages_first_steps ? 1 / static_cast<double>(step + 1) : 0);
}

}  // namespace askance
