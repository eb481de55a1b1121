#include "models/members/deep_gp_member.h"

#include "models/deep_gp/training.h"

namespace askance {
namespace {

constexpr Index kPaths = 32;  // each is a component of the mixture, and costs time in every query
constexpr Index kSample = 8192;  // rows that place the inducing points

// A mixture trains several copies, whose errors average out, so each gets half of DeepGP's batch.
DeepGpRecipe member_recipe(Index rows) {
  DeepGPOptions options;
  options.batch_size = 128;
  options.n_steps = std::clamp<Index>(rows + rows / 4, 2000, 16'000);
  return {options, rows};
}

}  // namespace

double DeepGpMember::work(Index rows) { return training_work(member_recipe(rows)); }

DeepGpMember::DeepGpMember(const Fold<float>& fold, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  // Its own copy of the rows, because the first stage writes residuals into them.
  const RowStore<float> rows(std::ssize(fold.training), fold.features() + 2);
  for (Index i = 0; i < rows.rows(); ++i)
    copy(rows.values().row(i), fold.rows->values().row(fold.training[i]).left(rows.width()));
  model_.build(member_recipe(rows.rows()), fold.features(), PathSettings::of(kPaths, 0));
  FirstStage<float> first;
  train_deep_gp(*model_.stack, first, {rows, fold.sample(kSample).top(fold.features()), random},
                pool);
}

void DeepGpMember::serialize(const Node& node, const InputShape& shape, ThreadPool& pool) {
  model_.serialize(node, shape.features, pool);
}

}  // namespace askance
