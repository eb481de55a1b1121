#include "tasks/options.h"

#include "models/deep_gp/architecture.h"

namespace askance {
namespace {

constexpr Index kMaxSteps = 1'000'000'000;
constexpr double kMinRate = 1e-12;
constexpr double kMaxRate = 1e6;

template <class Options>
void check_schedule(const Options& options, double min_rate) {
  require_between("batch_size", std::optional(options.batch_size).value_or(1), 1,
                  limits::kBatchRows);
  require_between("n_steps", std::optional(options.n_steps).value_or(0), 0, kMaxSteps);
  require_between("learning_rate", std::optional(options.learning_rate).value_or(1), min_rate,
                  kMaxRate);
}

template <class Options>
void schedule_fields(const Node& node, Options& options) {
  node.field("batch_size", options.batch_size);
  node.field("n_steps", options.n_steps);
  node.field("learning_rate", options.learning_rate);
}

void hidden_layers(const Node& node, std::vector<Index>& hidden) {
  node.field("hidden", hidden);
  require(std::ssize(hidden) <= limits::kLayers, "a network may have at most ", limits::kLayers,
          " hidden layers");
  for (const Index units : hidden)
    require_between("the width of a hidden layer", units, 1, limits::kWidth);
}

template <class Options>
void network_fields(const Node& node, Options& options) {
  hidden_layers(node, options.hidden);
  schedule_fields(node, options);
}

}  // namespace

void serialize(const Node& node, ModelOptions& options) {
  node.field("ignore", options.ignore);
  node.field("categorical", options.categorical);
  node.field("seed", options.seed);
}

void serialize(const Node& node, PredictorOptions& options) {
  serialize(node, static_cast<ModelOptions&>(options));
  node.field("target", options.target);
}

void serialize(const Node& node, AutoencoderOptions& options) {
  serialize(node, static_cast<ModelOptions&>(options));
  network_fields(node, options);
  node.bounded("latent_dim", options.latent_dim, 1, limits::kWidth);
  node.choice("likelihood", options.likelihood, {"gaussian", "bernoulli"});
  node.choice("dtype", options.dtype, {"float32", "float64"});
  node.bounded("n_inducing", options.n_inducing, 1, limits::kInducingPoints);
  node.choice("kernel", options.kernel, {"rbf", "matern12", "matern32", "matern52", "additive"});
  node.field("ard", options.ard);
  node.field("leash", options.leash);
}

void serialize(const Node& node, DeepGPOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  node.field("layers", options.layers);
  parse_hidden_layers(options.layers);
  node.choice("inference", options.inference, {"vi", "iwvi"});
  node.bounded("n_inducing", options.n_inducing, 1, limits::kInducingPoints);
  node.bounded("n_importance", options.n_importance, 1, limits::kImportanceSamples);
  node.bounded("width", options.width, 1, limits::kWidth);
  node.field("joint", options.joint);
  node.choice("schedule", options.schedule, {"fast", "published"});
  if (node.loading() && node.has("inner_posterior")) options.inner_posterior.emplace();
  if (options.inner_posterior)
    node.choice("inner_posterior", *options.inner_posterior, {"full", "diagonal"});
  schedule_fields(node, options);
  node.field("natural_rate", options.natural_rate);
  node.bounded("n_paths", options.n_paths, 2, limits::kWidth);
  node.choice("dtype", options.dtype, {"float32", "float64"});
}

void serialize(const Node& node, baselines::DevNetOptions& options) {
  serialize(node, static_cast<ModelOptions&>(options));
  network_fields(node, options);
}

void serialize(const Node& node, baselines::ConditionalVAEOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  network_fields(node, options);
  node.bounded("n_paths", options.n_paths, 2, limits::kWidth);
}

void serialize(const Node& node, CheckpointOptions& options) {
  node.field("checkpoint", options.path);
  node.bounded("checkpoint_interval", options.interval, 1, kMaxSteps);
}

void check_budgets(const AutoencoderOptions& options) {
  check_schedule(options, kMinRate);
  require_between("leash", options.leash.value_or(1), kMinRate, kMaxRate);
}

void check_budgets(const DeepGPOptions& options) {
  check_schedule(options, 0);
  require_between("natural_rate", options.natural_rate.value_or(0), 0, kMaxRate);
}

void check_budgets(const baselines::DevNetOptions& options) { check_schedule(options, kMinRate); }

void check_budgets(const baselines::ConditionalVAEOptions& options) {
  check_schedule(options, kMinRate);
}

}  // namespace askance
