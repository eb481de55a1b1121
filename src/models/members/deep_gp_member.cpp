#include "models/members/deep_gp_member.h"

#include "models/deep_gp/training.h"

namespace askance {
namespace {

constexpr Index kPaths = 32;  // each is a component of the mixture, and costs time in every query
constexpr Index kSample = 8192;  // rows that place the inducing points

}  // namespace

double DeepGpMember::work(Index rows) { return training_work(DeepGpRecipe({}, rows)); }

DeepGpMember::DeepGpMember(const Fold<float>& fold, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  // Its own copy of the rows, because the first stage writes residuals into them.
  const RowStore<float> rows(std::ssize(fold.training), fold.rows->width());
  for (Index i = 0; i < rows.rows(); ++i)
    copy(rows.values().row(i), fold.rows->values().row(fold.training[i]));
  model_.build(DeepGpRecipe({}, rows.rows()), fold.features(), PathSettings::of(kPaths, 0));
  train_deep_gp(*model_.stack, rows, fold.sample(kSample).top(fold.features()), random, nullptr,
                pool);
}

void DeepGpMember::serialize(const Node& node, Index features, ThreadPool& pool) {
  model_.serialize(node, features, pool);
}

}  // namespace askance
