#include "models/members/deep_gp_member.h"

#include "models/deep_gp/training.h"

namespace askance {
namespace {

constexpr Index kPaths = 32;
constexpr Index kSample = 8192;

}  // namespace

double DeepGpMember::work(Index rows) { return training_work(DeepGpRecipe({}, rows)); }

DeepGpMember::DeepGpMember(const Fold<float>& fold, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  // Its own copy of the rows, because the first stage writes residuals into them.
  const RowStore<float> rows(std::ssize(fold.training), fold.rows->width());
  for (Index i = 0; i < rows.rows(); ++i)
    copy(rows.values().row(i), fold.rows->values().row(fold.training[i]));
  stack_.emplace(DeepGpRecipe({}, rows.rows()), fold.features());
  train_deep_gp(*stack_, rows, fold.sample(kSample).top(fold.features()), random, nullptr, pool);
  paths_.emplace(*stack_, kPaths, Random());
}

void DeepGpMember::serialize(const Node& node, Index features, ThreadPool& pool) {
  if (node.loading()) stack_.emplace(DeepGpRecipe({}, 1), features);
  serialize_parameters(node.child("parameters"), *stack_, pool);
  if (node.loading()) paths_.emplace(*stack_, kPaths, Random());
}

}  // namespace askance
