#pragma once

#include "models/deep_gp/stack.h"
#include "train/trainer.h"

namespace askance {

// In the unit of ThreadPool::expect.
double training_work(const DeepGpRecipe& recipe);

// Initialises and trains the stack on rows of (x, y, residual). If its recipe has two stages, the
// first trains the stack without latent variables and writes its residuals into `rows`.
template <class T>
TrainingSummary train_deep_gp(DeepGpStack<T>& stack, const RowStore<T>& rows, In<float> sample,
                              Random random, Checkpoint* checkpoint, ThreadPool& pool);

}  // namespace askance
