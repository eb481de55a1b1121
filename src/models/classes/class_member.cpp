#include "models/classes/class_member.h"

#include "compute/arithmetic.h"
#include "store/archive.h"
#include "trees/boosting_loss.h"

namespace askance {
namespace {

constexpr Index kMaxCopies = 64;

}  // namespace

void ClassMember::add_logits(View<float> logits, Index copy, const ClassInputs& inputs,
                             float scale) const {
  const ScratchScope scope;
  if (copy < std::ssize(networks)) {
    add(logits, networks[copy]->forward(inputs.plain).output, scale);
    return;
  }
  const Booster& booster = boosters[copy - std::ssize(networks)];
  const View<float> scores = scratch<float>(booster.outputs(), inputs.plain.cols());
  booster.predict(scores, inputs.extended);
  add(logits.row_range(logits.rows - scores.rows, scores.rows), scores, scale);
}

View<float> ClassMember::logits(const ClassInputs& inputs, Index classes) const {
  const View<float> mean = scratch_zeros<float>(classes, inputs.plain.cols());
  for (Index copy = 0; copy < copies(); ++copy)
    add_logits(mean, copy, inputs, 1 / static_cast<float>(copies()));
  return mean;
}

void ClassMember::serialize(const Node& node, const InputShape& shape, Index extended_features) {
  node.field("name", name);
  node.field("validation_log_loss", validation_log_loss);
  node.list("boosters", boosters, kMaxCopies, [&](const Node& item, Booster& booster) {
    booster.serialize(item, extended_features);
    require(booster.outputs() == BoostingLoss::outputs(shape.classes),
            "the model file is damaged: its boosted trees do not fit its classes");
  });
  network_recipe.serialize(node.child("network"));
  node.list("networks", networks, kMaxCopies, [&](const Node& item, auto& network) {
    Bins<float> loaded;
    (item.loading() ? loaded : network->bins()).serialize(item.child("bins"), shape.features);
    if (item.loading())
      network = std::make_unique<ClassNetwork<float>>(network_recipe, shape, std::move(loaded));
    network->parameters().serialize(item.child("parameters"));
  });
}

}  // namespace askance
