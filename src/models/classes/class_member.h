#pragma once

#include "models/classes/class_network.h"
#include "trees/boosting.h"

namespace askance {

// A tile of rows as the members see it.
struct ClassInputs {
  Inputs<float> plain;
  In<float> extended;  // the features of the trees: see LevelNeighbours
};

// One kind of model in a Classifier: a copy from each fold, all trees or all networks.
struct ClassMember {
  Index copies() const { return std::ssize(boosters) + std::ssize(networks); }
  void forget_copies() {
    boosters.clear();
    networks.clear();
  }
  // Adds `scale` times one copy's logits to `logits`, (classes, n).
  void add_logits(View<float> logits, Index copy, const ClassInputs& inputs, float scale) const;
  // The mean over the copies, in scratch memory. Zero if there are none.
  View<float> logits(const ClassInputs& inputs, Index classes) const;

  void serialize(const Node& node, const InputShape& shape, Index extended_features);

  std::string name;
  double validation_log_loss = 0;
  std::vector<Booster> boosters;
  ClassNetworkRecipe network_recipe;
  std::vector<std::unique_ptr<ClassNetwork<float>>> networks;
};

}  // namespace askance
