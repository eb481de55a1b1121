#include "models/deep_gp/architecture.h"

#include "askance/limits.h"
#include "gp/kernel.h"
#include "store/archive.h"

namespace askance {

std::vector<LayerKind> parse_hidden_layers(const std::string& layers) {
  std::vector<LayerKind> hidden;
  std::string_view rest = layers;
  for (; rest.starts_with("LV-") || rest.starts_with("GP-"); rest.remove_prefix(3)) {
    hidden.push_back(rest[0] == 'L' ? LayerKind::kLatent : LayerKind::kGp);
  }
  require(rest == "GP",
          "layers must be LV and GP joined by hyphens and ending in GP, such as 'LV-GP-GP', not '",
          layers, "'");
  require(std::ssize(hidden) < limits::kLayers, "a stack may have at most ", limits::kLayers,
          " layers");
  return hidden;
}

void RecognitionShape::serialize(const Node& node) {
  node.bounded("units", units, 1, limits::kWidth);
  node.bounded("min_deviation", min_deviation, 0, 1);
}

void DeepGpArchitecture::serialize(const Node& node) {
  std::string layers;
  for (const LayerKind kind : hidden) layers += kind == LayerKind::kLatent ? "LV-" : "GP-";
  layers += "GP";
  node.field("layers", layers);
  if (node.loading()) hidden = parse_hidden_layers(layers);
  node.choice("kernel", kernel, kernel_names());
  node.bounded("points", points, 1, limits::kInducingPoints);
  node.bounded("width", width, 1, limits::kWidth);
  node.field("diagonal", diagonal);
  node.field("carry_latent", carry_latent);
  recognition.serialize(node.child("recognition"));
  node.field("reads_residual", reads_residual);
  node.bounded("samples", samples, 1, limits::kImportanceSamples);
  node.field("importance_weighted", importance_weighted);
  node.field("joint", joint);
  require(samples == 1 || std::ranges::count(hidden, LayerKind::kLatent) > 0,
          "the model file is damaged: it has importance samples and no latent variable");
  node.bounded("inducing_jitter", inducing_jitter, 0, 1);
  node.bounded("sample_jitter", sample_jitter, 0, 1);
  node.bounded("noise_floor", noise_floor, 0, 1);
  node.bounded("fourier_features", fourier_features, 1, limits::kWidth);
}

}  // namespace askance
