#pragma once

#include <memory>

#include "askance/autoencoder.h"
#include "models/autoencoder/encoder.h"
#include "models/autoencoder/numerics.h"
#include "nn/column_likelihood.h"
#include "nn/network.h"
#include "train/objective.h"
#include "train/row_store.h"

namespace askance {

enum class AutoencoderKind { kGpVae, kVae, kInfoVae };

// An encoder and a decoder, and the evidence lower bound (Eq. 2) that trains them.
template <class T>
class VariationalAutoencoder final : public Objective<T> {
 public:
  VariationalAutoencoder(AutoencoderKind kind, const AutoencoderOptions& options,
                         const FeatureMap& map, const Scaling<T>& scaling,
                         const AutoencoderNumerics& numerics = {});

  void initialise(In<float> sample, Random random, ThreadPool& pool);
  // In place of `initialise`. The two must have the same shape.
  void continue_from(const VariationalAutoencoder& earlier);
  // `observations` is empty if they are the features.
  void set_rows(RowStore<T> features, RowStore<T> observations);

  Parameters<T>& parameters() override { return parameters_; }
  Index rows() const override { return features_.rows(); }
  Index tile_rows() const override;
  bool prepare(ThreadPool& pool) override { return encoder_->prepare(pool); }
  double accumulate(const Tile& tile, const Tensors<T>& gradient) const override;
  double finish(ThreadPool& pool, const Tensors<T>& gradient) override;

  const Encoder<T>& encoder() const { return *encoder_; }
  const ColumnLikelihood<T>& likelihood() const { return likelihood_; }
  View<T> decode(In<T> latents) const { return decoder_.forward(latents).output; }
  // Eq. 2 for each row, as a mean over `draws` that depend on its key. In scratch memory.
  View<double> bound(In<T> features, In<T> observations, std::span<const uint64_t> keys,
                     Index draws, Random random) const;
  // Eq. 7, with the same `samples` draws for every row.
  View<T> log_likelihood(In<T> features, In<T> observations, Index samples, Random random) const;

 private:
  AutoencoderKind kind_;
  Index latents_;
  Index batch_;
  Index proposals_;
  Parameters<T> parameters_;
  ColumnLikelihood<T> likelihood_;
  std::unique_ptr<Encoder<T>> encoder_;
  Network<T> decoder_;
  RowStore<T> features_;
  RowStore<T> observations_;
};

}  // namespace askance
