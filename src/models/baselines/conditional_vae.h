#pragma once

#include "models/deep_gp/latent_layer.h"
#include "models/prediction.h"
#include "train/objective.h"
#include "train/row_store.h"

namespace askance {

// Saved with the parameters. The values are the deep GP's, with which this model is compared.
struct ConditionalVaeShape {
  RecognitionShape recognition;
  double noise_floor = DeepGpArchitecture().noise_floor;

  void serialize(const Node& node);
};

// The deep GP's latent layer under a network instead of GPs: y = network(x, w) + Gaussian noise,
// trained on the evidence lower bound.
template <class T>
class ConditionalVae final : public Objective<T> {
 public:
  ConditionalVae(Index features, const std::vector<Index>& hidden,
                 const ConditionalVaeShape& shape = {});

  // Each row is (x, y, 0). The store must outlive training.
  void initialise(const RowStore<T>* rows, Random random);
  // One component for each value of w.
  void predict(In<T> x, std::span<const double> latents, const Prediction& out) const;

  Parameters<T>& parameters() override { return parameters_; }
  Index rows() const override { return rows_->rows(); }
  Index tile_rows() const override { return 64; }
  bool prepare(ThreadPool& /*pool*/) override { return true; }
  double accumulate(const Tile& tile, const Tensors<T>& gradient) const override;
  double finish(ThreadPool& /*pool*/, const Tensors<T>& /*gradient*/) override { return 0; }

 private:
  double noise_floor_;
  Parameters<T> parameters_;
  LatentLayer<T> latent_;
  Network<T> decoder_;
  Slot raw_noise_;  // the noise variance, before a softplus
  const RowStore<T>* rows_ = nullptr;
};

}  // namespace askance
