#include "tasks/options.h"

#include <array>
#include <cmath>

#include "gp/kernel.h"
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

void check_controls(const TrainingControls& controls) {
  require_between("n_iter_no_change", controls.n_iter_no_change, 1, kMaxSteps);
  require_share("validation_fraction", controls.validation_fraction);
}

void control_fields(const Node& node, TrainingControls& controls) {
  node.field("early_stopping", controls.early_stopping);
  node.field("n_iter_no_change", controls.n_iter_no_change);
  node.field("validation_fraction", controls.validation_fraction);
}

template <class Enum>
void optional_choice(const Node& node, const char* name, std::optional<Enum>& value,
                     const std::vector<std::string>& names) {
  if (node.loading() && node.has(name)) value.emplace();
  if (value) node.choice(name, *value, names);
}

// As a list of names, which is absent if nothing is fixed.
void fixed_fields(const Node& node, FixedParameters& fixed) {
  const std::vector<std::string> known = {"inducing_points", "lengthscales", "noise_std"};
  const std::array flags = {&fixed.inducing_points, &fixed.lengthscales, &fixed.noise_std};
  std::vector<std::string> names;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (*flags[i]) names.push_back(known[i]);
  }
  if (node.loading() ? node.has("fixed") : !names.empty()) node.field("fixed", names);
  if (!node.loading()) return;
  for (const std::string& name : names) *flags[Node::position_among("fixed", name, known)] = true;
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
  node.choice("kernel", options.kernel, kernel_names());
  node.field("ard", options.ard);
  node.field("leash", options.leash);
  node.field("column_types", options.column_types);
  control_fields(node, options.training);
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
  optional_choice(node, "inner_posterior", options.inner_posterior, {"full", "diagonal"});
  schedule_fields(node, options);
  node.field("natural_rate", options.natural_rate);
  node.bounded("n_paths", options.n_paths, 2, limits::kWidth);
  optional_choice(node, "dtype", options.dtype, {"float32", "float64"});
  node.choice("kernel", options.kernel, kernel_names());
  node.field("lengthscales", options.lengthscales);
  node.field("noise_std", options.noise_std);
  fixed_fields(node, options.fixed);
  control_fields(node, options.training);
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
  check_controls(options.training);
  require_between("leash", options.leash.value_or(1), kMinRate, kMaxRate);
}

void check_budgets(const DeepGPOptions& options) {
  check_schedule(options, 0);
  require_between("natural_rate", options.natural_rate.value_or(0), 0, kMaxRate);
  check_controls(options.training);
  if (options.inducing_points)
    require_between("the number of inducing_points", options.inducing_points->rows(), 1,
                    limits::kInducingPoints);
  for (const double length : options.lengthscales.value_or(std::vector<double>()))
    require(length > 0 && std::isfinite(length), "lengthscales must be positive and finite, not ",
            length);
  const double noise = options.noise_std.value_or(1);
  require(noise > 0 && std::isfinite(noise), "noise_std must be positive and finite, not ", noise);
}

void check_budgets(const baselines::DevNetOptions& options) { check_schedule(options, kMinRate); }

void check_budgets(const baselines::ConditionalVAEOptions& options) {
  check_schedule(options, kMinRate);
}

}  // namespace askance
