#pragma once

#include "models/deep_gp/paths.h"
#include "train/trainer.h"

namespace askance {

// A stack with its prediction paths: all that a saved deep GP predicts from.
template <class T>
struct PredictiveStack {
  void build(const DeepGpRecipe& recipe, Index features, const PathSettings& settings) {
    paths.emplace(stack.emplace(recipe, features), settings);
  }

  // Loading leaves the stack prepared.
  void serialize(const Node& node, Index features, ThreadPool& pool) {
    DeepGpRecipe recipe = node.loading() ? DeepGpRecipe() : stack->recipe();
    PathSettings settings = node.loading() ? PathSettings() : paths->settings();
    recipe.serialize(node.child("architecture"));
    settings.serialize(node.child("paths"));
    if (node.loading()) stack.emplace(recipe, features);
    serialize_parameters(node.child("parameters"), *stack, pool);
    if (node.loading()) paths.emplace(*stack, settings);
  }

  std::optional<DeepGpStack<T>> stack;
  std::optional<Paths<T>> paths;
};

}  // namespace askance
