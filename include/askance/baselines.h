#pragma once

#include "askance/autoencoder.h"
#include "askance/distribution.h"

/// What the two publications compare their models with.
namespace askance::baselines {

/// The standard VAE, whose encoder is a network.
class VAE : public Autoencoder {
 public:
  explicit VAE(const Model& model);
  static VAE fit(const Table& rows, const AutoencoderOptions& options = {},
                 const Runtime& runtime = {});
};

/// A VAE with the maximum mean discrepancy from the prior in place of the KL term.
class InfoVAE : public Autoencoder {
 public:
  explicit InfoVAE(const Model& model);
  static InfoVAE fit(const Table& rows, const AutoencoderOptions& options = {},
                     const Runtime& runtime = {});
};

struct DevNetOptions : ModelOptions {
  std::vector<Index> hidden = {20};
  Index batch_size = 512;
  Index n_steps = 1000;
  double learning_rate = 1e-3;
};

/// The deviation network of Pang, Shen and van den Hengel (2019), which learns from a few known
/// anomalies.
class DevNet : public Model {
 public:
  explicit DevNet(const Model& model);
  /// A label is 1 for a known anomaly and 0 for any other row.
  static DevNet fit(const Table& rows, std::span<const double> labels,
                    const DevNetOptions& options = {}, const Runtime& runtime = {});

  std::vector<double> anomaly_score(const Table& rows, const Runtime& runtime = {}) const;
};

struct ConditionalVAEOptions : PredictorOptions {
  std::vector<Index> hidden = {100, 100};
  Index batch_size = 128;
  Index n_steps = 20'000;
  double learning_rate = 3e-3;
  Index n_paths = 256;
};

/// y = network(x, w) + noise, with one latent variable w.
class ConditionalVAE : public Predictor {
 public:
  explicit ConditionalVAE(const Model& model);
  static ConditionalVAE fit(const Table& rows, std::span<const double> target,
                            const ConditionalVAEOptions& options = {}, const Runtime& runtime = {});
};

}  // namespace askance::baselines
