#pragma once

#include "askance/askance.h"
#include "store/archive.h"

// Each function stores or loads a model's options, and checks them either way. A checkpoint is
// about one run, not about the model, so it stands apart.
namespace askance {

void serialize(const Node& node, ModelOptions& options);
void serialize(const Node& node, PredictorOptions& options);
void serialize(const Node& node, DetectorOptions& options);
void serialize(const Node& node, RegressorOptions& options);
void serialize(const Node& node, AutoencoderOptions& options);
void serialize(const Node& node, DeepGPOptions& options);
void serialize(const Node& node, baselines::DevNetOptions& options);
void serialize(const Node& node, baselines::ConditionalVAEOptions& options);
void serialize(const Node& node, CheckpointOptions& options);

// Checks the options, and returns a hash of them.
template <class Options>
uint64_t validate(Options options) {
  Archive archive;
  serialize(archive.writer(), options);
  const std::string text = archive.to_json();
  return hash_bytes(text.data(), text.size(), 0);
}

}  // namespace askance
