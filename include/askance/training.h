#pragma once

#include <string>
#include <vector>

#include "askance/dataset.h"
#include "askance/model.h"

namespace askance {

/// The precision of the work on rows. Factorisations are always in double.
enum class Precision { kFloat32, kFloat64 };

/// The additive kernel is the mean of one RBF kernel for each input.
enum class KernelKind { kRbf, kMatern12, kMatern32, kMatern52, kAdditive };

/// A long fit writes its state to `path` every `interval` steps. If the file exists, the fit
/// resumes from it and ends exactly as an unbroken one would.
struct CheckpointOptions {
  std::string path;
  Index interval = 1000;
};

/// Where a fit stands at the end of a stretch of steps. A stage has up to 100 stretches.
struct TrainingStep {
  /// Both count the steps of all stages.
  Index step = 0;
  Index steps = 0;
  /// As in `TrainingSummary`.
  double objective = 0;
  std::optional<double> validation;
};

/// How a fit is watched, and where it starts.
struct TrainingControls {
  /// Ends the fit when the validation curve has not risen for `n_iter_no_change` stretches, and
  /// keeps the parameters of its highest point.
  bool early_stopping = false;
  Index n_iter_no_change = 10;
  /// The share of the rows, up to 5,000, that early stopping holds out if `validation` is empty.
  double validation_fraction = 0.1;

  /// The rest belongs to one fit, and is not kept with the model.
  std::optional<Dataset> validation;
  /// Called on the calling thread after each stretch. Returning false ends the stage.
  std::function<bool(const TrainingStep&)> callback;
  /// A model of the same kind and shape, whose column scales and parameters the fit starts from.
  std::optional<Model> warm_start;
};

struct TrainingSummary {
  Index steps = 0;
  /// How often a failed factorisation or a non-finite step was undone. Each time halves the rates.
  Index rollbacks = 0;
  /// The objective for a scaled row, averaged over each stretch of the last stage.
  std::vector<double> objective;
  /// The same for the validation rows, if any, at the end of each stretch. It leaves out the KL
  /// divergence of q(u), which no row is about.
  std::vector<double> validation;
  /// The step that ends each stretch.
  std::vector<Index> curve_steps;
  /// The step whose parameters the model has: the last, unless early stopping went back.
  Index best_step = 0;
};

/// A Gaussian posterior over each row's latent variables, each (rows, latent dimensions).
struct Encoding {
  Array mean;
  Array variance;
};

/// A kernel over named inputs. A number or a time is one input, in its own units. A category has an
/// indicator for each level, such as "city=Oslo", or a code, such as "city[1]".
struct KernelSummary {
  std::vector<std::string> inputs;
  /// (points, inputs)
  Array inducing_points;
  /// One for each input.
  std::vector<double> lengthscales;
  /// The square root of k(x, x).
  double amplitude = 1;
};

}  // namespace askance
