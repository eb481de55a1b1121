#pragma once

#include <string>
#include <vector>

#include "askance/runtime.h"

namespace askance {

/// The precision of the work on rows. Factorisations are always in double.
enum class Precision { kFloat32, kFloat64 };

/// A long fit writes its state to `path` every `interval` steps. If the file exists, the fit
/// resumes from it and ends exactly as an unbroken one would.
struct CheckpointOptions {
  std::string path;
  Index interval = 1000;
};

struct TrainingSummary {
  Index steps = 0;
  /// How often a failed factorisation or a non-finite step was undone. Each time halves the rates.
  Index rollbacks = 0;
  /// The objective for a row, averaged over each of up to 100 stretches of steps.
  std::vector<double> objective;
};

}  // namespace askance
