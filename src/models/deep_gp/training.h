#pragma once

#include "models/deep_gp/first_stage.h"
#include "train/trainer.h"

namespace askance {

template <class T>
struct DeepGpJob {
  const RowStore<T>& rows;  // of (x, y, spare); the residuals of a first stage are written there
  In<float> sample;         // (features, rows), in random order
  Random random;
  std::span<const double> weights;  // of the rows, or empty
  StartingValues start;
  const DeepGpStack<T>* warm_start = nullptr;
  Checkpoint* checkpoint = nullptr;
  Monitor monitor;  // a first stage is reported, but not validated
};

// In the unit of ThreadPool::expect.
double training_work(const DeepGpRecipe& recipe);

// Initialises and trains the stack. If its recipe has two stages, `first` is set before the second
// begins; a warm start brings its own.
template <class T>
TrainingSummary train_deep_gp(DeepGpStack<T>& stack, FirstStage<T>& first, const DeepGpJob<T>& job,
                              ThreadPool& pool);

}  // namespace askance
