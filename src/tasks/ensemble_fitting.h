#pragma once

#include "tasks/ensemble.h"

namespace askance {

// An ensemble, and what its members predicted for rows that they had not seen.
struct FittedEnsemble {
  Ensemble ensemble;
  Matrix<double> held_out;  // the storage of a Prediction
  Matrix<double> targets;   // of those rows, as one row
};

// Each row of the store is (scaled features, standardised target, spare).
FittedEnsemble fit_ensemble(const RowStore<float>& rows, Effort effort, uint64_t seed,
                            const MemberDelegate& delegate, ThreadPool& pool);

}  // namespace askance
