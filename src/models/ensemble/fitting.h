#pragma once

#include "models/ensemble/ensemble.h"
#include "models/target_space.h"

namespace askance {

// What the members predicted for rows that they had not seen, mixed by the ensemble's weights.
struct HeldOut {
  Mixture<double> mixture() const { return Prediction::over(predictions).mixture; }

  Matrix<double> predictions;
  std::vector<Index> rows;
  std::vector<double> y;
  // For each row, which of its relation's trials held it out.
  std::vector<Index> trials;
};

struct FittedEnsemble {
  Ensemble ensemble;
  ByRelation<HeldOut> held_out;
};

// The model keeps the copies of the trials of rows that are alike. The other relations' trials, of
// which there may be none, only choose their own weights. `y` is in the target's own units.
FittedEnsemble fit_ensemble(Examples examples, const ByRelation<std::vector<Trial>>& trials,
                            std::span<const double> y, const TargetSpace& space, Effort effort,
                            uint64_t seed, const MemberDelegate& delegate, ThreadPool& pool);

}  // namespace askance
