#pragma once

#include "train/trainer.h"

namespace askance {

struct EarlyStopping {
  Index steps = 0;
  Index batch = 0;
  // Adam's, between a short ramp and a linear decay.
  double rate = 0.006;
  // The gain that a check needs over the start. Where the features say nothing, the luckiest of
  // many checks on a few rows would otherwise win.
  double min_improvement = 0;
};

// Trains, and leaves the objective with the running average of its parameters at which
// `held_out_loss` was least. It is not prepared, either then or when the loss is asked for.
void train_with_early_stopping(Objective<float>& objective, const EarlyStopping& stopping,
                               const std::function<double()>& held_out_loss, Random random,
                               ThreadPool& pool);

}  // namespace askance
