#pragma once

#include "askance/model.h"
#include "askance/training.h"

namespace askance {

/// Of number columns. Booleans are always Bernoulli, and categories a softmax.
enum class Likelihood { kGaussian, kBernoulli };

struct AutoencoderOptions : ModelOptions {
  Index latent_dim = 4;
  /// The hidden layers of the decoder, and of the baselines' encoders.
  std::vector<Index> hidden = {64, 64};
  Likelihood likelihood = Likelihood::kGaussian;
  Index batch_size = 128;
  /// By default 200 passes over the rows, and at most 4,000 steps.
  std::optional<Index> n_steps;
  double learning_rate = 1e-3;
  Precision dtype = Precision::kFloat32;
  CheckpointOptions checkpoint;

  /// The rest concerns the GP encoder alone.
  Index n_inducing = 128;
  KernelKind kernel = KernelKind::kRbf;
  /// A lengthscale for each column. The additive kernel always has that.
  bool ard = false;
  /// The bound rewards an encoder that is sure of itself everywhere, which erodes the anomaly
  /// score. So a prior holds the inducing points and the log lengthscales within about this
  /// distance of their start, and the log noises within five times it. Empty leaves them free.
  std::optional<double> leash = 0.02;

  /// Of every autoencoder again.
  TrainingControls training;
  /// What the caller wants to remember of each column's type, as Python does of a frame's. The
  /// model keeps the entries of the columns that it uses.
  std::vector<std::string> column_types;
};

/// The parameters of Eq. 5. The inducing points are the paper's U.
struct GpEncoderSummary : KernelSummary {
  /// Y and V, each (points, latent dimensions): each point's latent value, and its noise variance.
  Array targets;
  Array variances;
};

/// A fitted variational autoencoder. Rows that it returns have the training table's columns, in
/// their own units; a category is the position of its level, and an unused column is NaN.
class Autoencoder : public Model {
 public:
  explicit Autoencoder(const Model& model);

  Encoding encode(const Table& rows, const Runtime& runtime = {}) const;
  /// The expected row for each latent vector.
  Array decode(const Array& latents, const Runtime& runtime = {}) const;
  /// Decodes each row's latent mean.
  Array reconstruct(const Table& rows, const Runtime& runtime = {}) const;
  /// The mean latent variance. Higher is stranger.
  std::vector<double> anomaly_score(const Table& rows, const Runtime& runtime = {}) const;
  /// log p(row) in the columns' own units, by importance sampling from q(z | x).
  std::vector<double> log_likelihood(const Table& rows, Index samples = 256,
                                     const Runtime& runtime = {}) const;
  /// Each row's evidence lower bound (Eq. 2), in the units of `log_likelihood`, as a mean over
  /// `samples` draws of z.
  std::vector<double> bound(const Table& rows, Index samples = 64,
                            const Runtime& runtime = {}) const;
  /// New rows, decoded from the inducing points' aggregate posterior (from the prior for a
  /// baseline).
  Array sample(Index count, uint64_t seed, const Runtime& runtime = {}) const;
  /// `count` decoded draws from each row's q(z | x); those of one row are consecutive.
  Array variants(const Table& rows, Index count, uint64_t seed, const Runtime& runtime = {}) const;

  /// Rows that this model returned, under the training columns' names and kinds. A category is its
  /// level, and a boolean its likelier value.
  Table to_table(const Array& rows) const;

  const TrainingSummary& training() const;
};

/// The VAE with a sparse Gaussian-process encoder, of Buetepage, Maystre and Lalmas (2021).
class GPVAE : public Autoencoder {
 public:
  explicit GPVAE(const Model& model);

  static GPVAE fit(const Table& rows, const AutoencoderOptions& options = {},
                   const Runtime& runtime = {});

  GpEncoderSummary encoder() const;

  /// (rows, columns): each column's own kernel, summed over the inducing points. Needs the additive
  /// kernel.
  Array similarity(const Table& rows, const Runtime& runtime = {}) const;
};

}  // namespace askance
