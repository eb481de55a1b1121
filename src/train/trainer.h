#pragma once

#include <functional>

#include "askance/training.h"
#include "store/archive.h"
#include "train/adam.h"
#include "train/objective.h"

namespace askance {

class Checkpoint;

// What looks on at the end of each stretch of steps, when the objective is prepared.
struct Monitor {
  std::function<double()> validate;  // higher is better
  Index patience = 0;                // of early stopping, in stretches; zero runs to the end
  std::function<bool(const TrainingStep&)> report;  // false ends training
};

// The stretches that a schedule is cut into, at most.
inline constexpr Index kCurvePoints = 100;

struct Schedule {
  Index steps = 0;
  Index batch = 0;
  Random random;
  std::function<double(Index step)> rate;
  AdamSettings adam;
  // Called after each step with the number done; returning false ends training. Nothing is
  // prepared at that point, and the parameters must be left as they were found.
  std::function<bool(Index done)> watch;
  Checkpoint* checkpoint = nullptr;
  std::string stage = "training";
  Monitor monitor;
  // Of the fit's other stages. Reports and the summary count steps over all of them.
  Index steps_before = 0;
  Index steps_after = 0;

  // In the unit of ThreadPool::expect.
  double work() const { return static_cast<double>(steps) * static_cast<double>(batch); }
};

// Runs the schedule, and leaves the objective prepared. A failed factorisation or a non-finite
// value rolls back to the last snapshot and halves the rates; TrainingError if that keeps
// happening.
template <class T>
TrainingSummary train(Objective<T>& objective, const Schedule& schedule, ThreadPool& pool);

// Each pass over the rows is in a new order. A batch never straddles two passes, unless it is
// larger than the table, so it holds no row twice.
void pick_batch(std::span<Index> picks, Index step, Index rows, Random random);

// From 1 at the first step to 0.01 at the last, along half a cosine.
double cosine_decay(Index step, Index steps);

void serialize(const Node& node, TrainingSummary& summary);

// Stores or loads an objective's parameters, and leaves it prepared.
template <class Model>
void serialize_parameters(const Node& node, Model& model, ThreadPool& pool) {
  model.parameters().serialize(node);
  if (node.loading())
    require(model.prepare(pool),
            "the model file is damaged: a covariance is not positive definite");
}

}  // namespace askance
