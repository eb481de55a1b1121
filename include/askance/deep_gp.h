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

/// What training leaves at its starting value, in every GP layer.
struct FixedParameters {
  bool inducing_points = false;
  bool lengthscales = false;
  bool noise_std = false;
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
  std::optional<Precision> dtype;
  CheckpointOptions checkpoint;

  KernelKind kernel = KernelKind::kRbf;
  /// Starting values for every GP layer, in the units of the table and the target. The points are
  /// rows with the training columns, and their number replaces `n_inducing`.
  std::optional<Table> inducing_points;
  /// One for all, or one for each of `GpLayer::inputs` other than the latent variables.
  std::optional<std::vector<double>> lengthscales;
  std::optional<double> noise_std;
  FixedParameters fixed;
  TrainingControls training;
};

/// One GP layer. The last has one output, in the target's units. An inner one maps its inputs h to
/// h + mixing' f(h), so every layer's inputs have the columns' units. Latent variables come last
/// among them, as "w0", "w1" and so on.
struct GpLayer : KernelSummary {
  double prior_mean = 0;
  /// q(u), of the outputs at the inducing points: (outputs, points), and (points, points) for each.
  Array q_mean;
  std::vector<Array> q_covariance;
  /// (outputs, inputs that are passed on); empty for the last layer.
  Array mixing;
};

/// The latent-variable deep GP of Salimbeni, Dutordoir, Hensman and Deisenroth (2019).
class DeepGP : public Predictor {
 public:
  explicit DeepGP(const Model& model);

  /// Rows whose target is NaN are left out.
  static DeepGP fit(const Table& rows, std::span<const double> target,
                    const DeepGPOptions& options = {}, const Runtime& runtime = {});

  /// A row of weight 2 counts as two rows. Groups stay together if early stopping holds rows out.
  static DeepGP fit(const Dataset& data, const DeepGPOptions& options = {},
                    const Runtime& runtime = {});

  /// The GP layers, from the input on.
  std::vector<GpLayer> layers() const;
  /// In the target's units.
  double noise_std() const;
  /// Of q(u) from its prior, over all layers.
  double kl_divergence() const;

  /// Each row's term of the bound, in the target's units, less a training row's share of
  /// `kl_divergence`. So the training rows' sum bounds log p(y). Hidden layers are sampled
  /// `samples` times. A row without a target gives NaN.
  std::vector<double> bound(const Table& rows, std::span<const double> target, Index samples = 16,
                            const Runtime& runtime = {}) const;
  /// q(w) for each row, with a column for each LV layer. A row without a target has the prior.
  Encoding latent_posterior(const Table& rows, std::span<const double> target,
                            const Runtime& runtime = {}) const;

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
