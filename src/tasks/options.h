#pragma once

#include "askance/askance.h"
#include "store/archive.h"

// Each `serialize` stores or loads a model's options, and holds them to the loader's limits either
// way. A checkpoint is about one run, not about the model, so it stands apart.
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

// What only a fit must keep to. A model that was trained under other budgets still loads.
void check_budgets(const AutoencoderOptions& options);
void check_budgets(const DeepGPOptions& options);
void check_budgets(const baselines::DevNetOptions& options);
void check_budgets(const baselines::ConditionalVAEOptions& options);

// Checks the options of a fit, and returns a hash of them.
template <class Options>
uint64_t validate(Options options) {
  if constexpr (requires { check_budgets(options); }) check_budgets(options);
  Archive archive;
  serialize(archive.writer(), options);
  const std::string text = archive.to_json();
  return hash_bytes(text.data(), text.size(), 0);
}

}  // namespace askance
