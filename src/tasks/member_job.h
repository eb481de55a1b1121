#pragma once

#include "tasks/ensemble_plan.h"

namespace askance {

// All that the training of a mixture's copies depends on, so that any process can train any one of
// them, with the same result. Copy `i` is of kind `i / folds`, and holds out fold `i % folds`.
struct MemberJob {
  // Each row is (scaled features, standardised target, spare). The rows must outlive the job.
  MemberJob(const RowStore<float>& rows, Effort effort, uint64_t seed);

  Index count() const { return std::ssize(plan.kinds) * plan.folds; }
  MemberKind kind(Index i) const { return plan.kinds[i / plan.folds]; }
  double work(Index i) const;
  std::unique_ptr<Member> train(Index i, ThreadPool& pool) const;

  // Every copy, here or through the delegate, which calls `Regressor::train_member`.
  std::vector<std::unique_ptr<Member>> train_all(const MemberDelegate& delegate, ThreadPool& pool);

  const RowStore<float>& rows;
  Effort effort;
  uint64_t seed;
  EnsemblePlan plan;
  std::vector<Index> order;  // fold k holds out [k held_out, (k + 1) held_out) of these rows
  std::vector<Fold<float>> folds;
  Matrix<double> gains;  // (folds, features): where each starts. Zero drops a feature.
};

}  // namespace askance
