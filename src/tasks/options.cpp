#include "tasks/options.h"

#include "models/deep_gp/recipe.h"

namespace askance {
namespace {

constexpr Index kMaxSteps = 1'000'000'000;
constexpr double kMinRate = 1e-12;
constexpr double kMaxRate = 1e6;

template <class Value, class Low, class High>
void bounded(const Node& node, const char* name, std::optional<Value>& value, Low low, High high) {
  node.field(name, value);
  if (value) require_between(name, *value, low, high);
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
  node.bounded("batch_size", options.batch_size, 1, limits::kBatchRows);
  node.bounded("learning_rate", options.learning_rate, kMinRate, kMaxRate);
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
  bounded(node, "n_steps", options.n_steps, 0, kMaxSteps);
  node.choice("dtype", options.dtype, {"float32", "float64"});
  node.bounded("n_inducing", options.n_inducing, 1, limits::kInducingPoints);
  node.choice("kernel", options.kernel, {"rbf", "matern12", "matern32", "matern52", "additive"});
  node.field("ard", options.ard);
  bounded(node, "leash", options.leash, kMinRate, kMaxRate);
}

void serialize(const Node& node, DeepGPOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  node.field("layers", options.layers);
  const Index depth = std::ssize(parse_hidden_layers(options.layers));
  node.choice("inference", options.inference, {"vi", "iwvi"});
  node.bounded("n_inducing", options.n_inducing, 1, limits::kInducingPoints);
  node.bounded("n_importance", options.n_importance, 1, limits::kImportanceSamples);
  node.bounded("width", options.width, 1, limits::kWidth);
  node.field("joint", options.joint);
  node.choice("schedule", options.schedule, {"fast", "published"});
  if (node.loading() && node.has("inner_posterior")) options.inner_posterior.emplace();
  if (options.inner_posterior)
    node.choice("inner_posterior", *options.inner_posterior, {"full", "diagonal"});
  bounded(node, "batch_size", options.batch_size, 1, limits::kBatchRows);
  bounded(node, "n_steps", options.n_steps, 0, kMaxSteps);
  bounded(node, "learning_rate", options.learning_rate, 0, kMaxRate);
  bounded(node, "natural_rate", options.natural_rate, 0, kMaxRate);
  node.bounded("n_paths", options.n_paths, 2, limits::kWidth);
  require(depth * options.width * options.n_paths * Index{sizeof(double)} <= limits::kModelBytes,
          "the paths would take more than the limit of ", limits::kModelBytes >> 20,
          " MiB; use fewer paths or narrower layers");
  node.choice("dtype", options.dtype, {"float32", "float64"});
}

void serialize(const Node& node, baselines::DevNetOptions& options) {
  serialize(node, static_cast<ModelOptions&>(options));
  network_fields(node, options);
  node.bounded("n_steps", options.n_steps, 0, kMaxSteps);
}

void serialize(const Node& node, baselines::ConditionalVAEOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  network_fields(node, options);
  node.bounded("n_steps", options.n_steps, 0, kMaxSteps);
  node.bounded("n_paths", options.n_paths, 2, limits::kWidth);
}

void serialize(const Node& node, CheckpointOptions& options) {
  node.field("checkpoint", options.path);
  node.bounded("checkpoint_interval", options.interval, 1, kMaxSteps);
}

}  // namespace askance
