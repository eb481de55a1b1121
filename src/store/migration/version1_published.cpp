#include "compute/random.h"
#include "store/migration/version1.h"

namespace askance::version1 {
namespace {

// The values are those of a Regressor's member.
struct DeepGpChoices {
  std::string layers = "LV-GP-GP";
  Index points = 128;
  Index width = 5;
  Index samples = 5;
  bool importance_weighted = true;
  bool joint = true;
  bool diagonal = true;
  bool carry_latent = true;
  bool reads_residual = true;
  Index paths = 32;
  uint64_t path_seed = 0;
};

Index first_stage_steps(const Node& options, Index steps) {
  require_between("steps", steps, 0, 1'000'000'000);
  const bool two_stages = options.has("layers") && options.get<std::string>("schedule") == "fast" &&
                          options.get<std::string>("layers").find("LV") != std::string::npos;
  return two_stages ? steps * 4 / 11 : 0;
}

DeepGpChoices choices_of(const Node& options, Index steps) {
  const auto layers = options.get<std::string>("layers");
  const bool fast = options.get<std::string>("schedule") == "fast";
  const bool importance_weighted = options.get<std::string>("inference") == "iwvi";
  return {
      .layers = layers,
      .points = options.get<Index>("n_inducing"),
      .width = options.get<Index>("width"),
      .samples = layers.find("LV") != std::string::npos ? options.get<Index>("n_importance") : 1,
      .importance_weighted = importance_weighted,
      .joint = importance_weighted && options.get<bool>("joint"),
      .diagonal = options.has("inner_posterior")
                      ? options.get<std::string>("inner_posterior") == "diagonal"
                      : fast,
      .carry_latent = fast,
      .reads_residual = first_stage_steps(options, steps) > 0,
      .paths = options.get<Index>("n_paths"),
      // The seed of the third fork
      .path_seed = ~Random(options.get<uint64_t>("seed")).bits_at(3)};
}

void add_recognition(const Node& parent) {
  const Node recognition = parent.add("recognition");
  recognition.set("units", Index{20});
  recognition.set("min_deviation", 1e-5);
}

void migrate_deep_gp(const Node& model, const DeepGpChoices& choices) {
  const Node architecture = model.add("architecture");
  architecture.set("layers", choices.layers);
  architecture.set("kernel", std::string("rbf"));
  architecture.set("points", choices.points);
  architecture.set("width", choices.width);
  architecture.set("diagonal", choices.diagonal);
  architecture.set("carry_latent", choices.carry_latent);
  add_recognition(architecture);
  architecture.set("reads_residual", choices.reads_residual);
  architecture.set("samples", choices.samples);
  architecture.set("importance_weighted", choices.importance_weighted);
  architecture.set("joint", choices.joint);
  architecture.set("inducing_jitter", 1e-6);
  architecture.set("sample_jitter", 1e-5);
  architecture.set("noise_floor", 1e-6);
  architecture.set("fourier_features", Index{512});

  const Node paths = model.add("paths");
  paths.set("count", choices.paths);
  paths.set("widening", choices.paths > 30 ? 1.5 : 1.0);
  paths.set("seed", choices.path_seed);
}

// Nothing was validated, and every fit ran to its end.
void migrate_training(const Node& options, const Node& model) {
  options.set("early_stopping", false);
  options.set("n_iter_no_change", Index{10});
  options.set("validation_fraction", 0.1);
  model.set("dtype", options.get<std::string>("dtype"));

  const Node training = model.child("training");
  const auto steps = training.get<Index>("steps");
  const Index first = first_stage_steps(options, steps);
  const Index stretch = ceil_div(steps - first, 100);
  std::vector<Index> ends(training.get<std::vector<double>>("objective").size());
  for (Index i = 0; i < std::ssize(ends); ++i) ends[i] = std::min(first + (i + 1) * stretch, steps);
  training.set("validation", std::vector<double>());
  training.set("curve_steps", ends);
  training.set("best_step", steps);
}

void migrate_autoencoder(const Node& options, const Node& model) {
  migrate_training(options, model);
  options.set("column_types", std::vector<std::string>());
  const Node numerics = model.add("numerics");
  numerics.set("jitter", 1e-4);
  numerics.set("latent_variance_floor", 1e-6);
  numerics.set("min_network_deviation", 1e-5);
  numerics.set("column_variance_floor", 1e-2);
  numerics.set("max_classes", Index{256});
  numerics.set("proposals", Index{4});
}

void migrate_conditional_vae(const Node& model) {
  const Node shape = model.add("shape");
  add_recognition(shape);
  shape.set("noise_floor", 1e-6);
}

}  // namespace

void migrate_published_model(const Node& root, const std::string& kind) {
  const Node model = root.child("model");
  const Node options = root.child("options");
  if (kind == "DeepGP") {
    migrate_training(options, model);
    migrate_deep_gp(model, choices_of(options, model.child("training").get<Index>("steps")));
    options.set("kernel", std::string("rbf"));
    model.set("total_weight", root.child("table").get<double>("rows"));
  }
  if (kind == "GPVAE" || kind == "VAE" || kind == "InfoVAE") migrate_autoencoder(options, model);
  if (kind == "ConditionalVAE") migrate_conditional_vae(model);
}

void migrate_deep_gp_member(const Node& member) { migrate_deep_gp(member, {}); }

}  // namespace askance::version1
