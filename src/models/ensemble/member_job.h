#pragma once

#include "models/ensemble/ensemble.h"

namespace askance {

// All that the training of an ensemble's copies depends on, so that any process can train any one
// of them, with the same result.
struct MemberJob {
  struct Task {
    MemberKind kind;
    Index trial;
  };

  RegressorRecipe recipe() const { return {examples.rows.rows(), examples.shape.features, effort}; }
  Fold<float> fold(Index trial) const;
  // The fold must outlive the task.
  MemberTask prepare(const Task& task, const Fold<float>& fold) const;

  // A copy for each task: here, or through the delegate, which calls `Regressor::train_member`.
  Copies train(std::vector<Task> tasks, std::span<const Fold<float>> folds,
               const MemberDelegate& delegate, ThreadPool& pool);
  void serialize(const Node& node, std::vector<Task>& tasks);

  Examples examples;
  Spikes spikes;
  Effort effort = Effort::kDefault;
  uint64_t seed = 0;
  // Those of cross-validation come first.
  std::vector<Trial> trials;
  Matrix<double> gains;  // (trials, features)
};

}  // namespace askance
