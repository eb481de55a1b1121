#pragma once

#include "askance/distribution.h"
#include "askance/training.h"

namespace askance {

enum class Inference { kVariational, kImportanceWeighted };
enum class InnerPosterior { kFull, kDiagonal };

enum class DeepGPSchedule {
  /// Trains the stack without its latent variables first, and then with them, at higher rates.
  kFast,
  /// The authors' model and settings.
  kPublished,
};

/// An empty option takes the schedule's value, which docs/deep-gp.md lists.
struct DeepGPOptions : PredictorOptions {
  /// LV and GP layers, from the input to the output. The last is GP.
  std::string layers = "LV-GP-GP";
  Inference inference = Inference::kImportanceWeighted;
  Index n_inducing = 128;
  Index n_importance = 5;
  /// The number of GPs in an inner layer.
  Index width = 5;
  /// Whether a row's importance samples pass through inner layers jointly, or each by itself.
  bool joint = true;
  DeepGPSchedule schedule = DeepGPSchedule::kFast;
  std::optional<InnerPosterior> inner_posterior;
  std::optional<Index> batch_size;
  /// Of all stages together.
  std::optional<Index> n_steps;
  std::optional<double> learning_rate;
  std::optional<double> natural_rate;
  /// The components of a prediction: paths through the hidden layers.
  Index n_paths = 256;
  Precision dtype = Precision::kFloat32;
  CheckpointOptions checkpoint;
};

/// The latent-variable deep GP of Salimbeni, Dutordoir, Hensman and Deisenroth (2019).
class DeepGP : public Predictor {
 public:
  explicit DeepGP(const Model& model);

  /// Rows whose target is NaN are left out.
  static DeepGP fit(const Table& rows, std::span<const double> target,
                    const DeepGPOptions& options = {}, const Runtime& runtime = {});

  /// (rows, count): each column is one function from the posterior, without the output noise. Each
  /// row has its own latent variables.
  Array sample_functions(const Table& rows, Index count, uint64_t seed,
                         const Runtime& runtime = {}) const;
  /// The same from the prior of an untrained stack, on the standardised rows.
  static Array sample_prior(const Table& rows, Index count, const DeepGPOptions& options = {},
                            const Runtime& runtime = {});

  const TrainingSummary& training() const;
};

}  // namespace askance
