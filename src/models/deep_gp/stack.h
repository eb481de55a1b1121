#pragma once

#include <variant>

#include "compute/mixture_rows.h"
#include "models/deep_gp/inner_layer.h"
#include "models/deep_gp/latent_layer.h"
#include "models/deep_gp/output_layer.h"
#include "models/deep_gp/recipe.h"
#include "train/objective.h"
#include "train/row_store.h"

namespace askance {

// A latent-variable deep GP (Salimbeni, Dutordoir, Hensman and Deisenroth), and its bound divided
// by the number of rows N:
//   mean_n log mean_k exp(E_f log p(y_n | f, h_nk)) p(w_nk) / q(w_nk)  -  sum of KL terms / N.
// Plain variational inference takes the logarithm inside the mean over k.
template <class T>
class DeepGpStack final : public Objective<T> {
 public:
  using Layer = std::variant<LatentLayer<T>, InnerLayer<T>>;

  DeepGpStack(const DeepGpRecipe& recipe, Index features);

  // `sample` is (features, rows), scaled and in random order.
  void initialise(In<float> sample, Random random, ThreadPool& pool);
  // Takes over what the stack without latent variables has learned.
  void inherit(DeepGpStack& plain);
  // Each row is (x, y, residual). The store must outlive training.
  void set_rows(const RowStore<T>* rows) { rows_ = rows; }

  Parameters<T>& parameters() override { return parameters_; }
  Index rows() const override { return rows_->rows(); }
  Index tile_rows() const override {
    return recipe_.samples > 5 ? 16 : recipe_.samples > 1 ? 32 : 64;
  }
  bool prepare(ThreadPool& pool) override;
  double accumulate(const Tile& tile, const Tensors<T>& gradient) const override;
  double finish(ThreadPool& pool, const Tensors<T>& gradient) override;
  void update(Index step, double rate_scale, const Tensors<T>& gradient) override;

  const DeepGpRecipe& recipe() const { return recipe_; }
  const std::vector<Layer>& hidden() const { return hidden_; }
  const OutputLayer<T>& last() const { return last_; }
  // The standard normals that each hidden layer consumes for one column, stacked.
  Index noise_rows() const;
  // The standard normals of a tile, (noise rows, samples n).
  View<T> draw_noise(const Tile& tile) const;
  // Passes each column through the layers by itself, with its column of noise and w from the prior.
  typename OutputLayer<T>::Trace propagate(In<T> x, In<T> noise) const;

 private:
  struct Part {
    InnerLayer<T>* layer;  // null for the last
    Index part;
  };

  Index build_hidden_layers();

  DeepGpRecipe recipe_;
  Index features_;
  Parameters<T> parameters_;
  std::vector<Layer> hidden_;
  OutputLayer<T> last_;
  std::vector<Part> parts_;
  const RowStore<T>* rows_ = nullptr;
};

}  // namespace askance
