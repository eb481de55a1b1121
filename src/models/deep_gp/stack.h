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

// In the stack's own units. Whatever is empty keeps its value. Each applies to every GP layer, and
// to those of its inputs that are features.
struct StartingValues {
  Matrix<double> points;  // (points, features)
  std::vector<double> lengthscales;
  std::optional<double> noise;  // a variance
};

// A latent-variable deep GP (Salimbeni, Dutordoir, Hensman and Deisenroth), and its bound divided
// by the number of rows N:
//   mean_n log mean_k exp(E_f log p(y_n | f, h_nk)) p(w_nk) / q(w_nk)  -  sum of KL terms / N.
// Plain variational inference takes the logarithm inside the mean over k. A row of weight c counts
// as c rows.
template <class T>
class DeepGpStack final : public Objective<T> {
 public:
  using Layer = std::variant<LatentLayer<T>, InnerLayer<T>>;

  DeepGpStack(const DeepGpRecipe& recipe, Index features);

  // `sample` is (features, rows), scaled and in random order.
  void initialise(In<float> sample, Random random, ThreadPool& pool);
  // These three follow `initialise`.
  void start_from(const StartingValues& start);
  // Takes over what a stack of the same layers has learned, as far as their shapes agree.
  void continue_from(const DeepGpStack& earlier);
  // Takes over what the stack without latent variables has learned.
  void inherit(const DeepGpStack& plain);
  // Each row is (x, y, residual). The store and the weights must outlive training.
  void set_rows(const RowStore<T>* rows, std::span<const double> weights = {});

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
  Index features() const { return features_; }
  const std::vector<Layer>& hidden() const { return hidden_; }
  const OutputLayer<T>& last() const { return last_; }
  // The standard normals that each hidden layer consumes for one column, stacked.
  Index noise_rows() const;
  // The standard normals of a tile, (noise rows, samples n).
  View<T> draw_noise(const Tile& tile) const;
  // Each row's term of the bound, for a tile (x, y, residual) and its noise, in scratch memory.
  View<T> row_terms(In<T> tile, In<T> noise) const { return forward(tile, noise).row_terms; }
  // The sum of the KL terms.
  double kl_divergence(ThreadPool& pool) const;
  // Passes each column through the layers by itself, with its column of noise and w from the prior.
  typename OutputLayer<T>::Trace propagate(In<T> x, In<T> noise) const;

 private:
  struct Part {
    InnerLayer<T>* layer;  // null for the last
    Index part;
  };

  struct Step {
    Index input_cols;
    typename LatentLayer<T>::Trace latent;
    typename InnerLayer<T>::Trace inner;
  };
  struct Trace {
    std::span<Step> steps;
    typename OutputLayer<T>::Trace output;
    View<T> y;       // for each sample
    View<T> shares;  // of each sample in its row's term
    View<T> row_terms;
  };

  Index build_hidden_layers();
  std::vector<const Kernel<T>*> kernels() const;
  LogRatio log_ratio() const {
    return recipe_.importance_weighted ? LogRatio::kSampled : LogRatio::kExpected;
  }
  Trace forward(In<T> row, In<T> noise, ThreadPool* pool = nullptr) const;
  // Minus `weight` times the KL terms. Completes the gradient.
  double finish(ThreadPool& pool, double weight, const Tensors<T>& gradient) const;
  bool prepare_collapsed(ThreadPool& pool);

  DeepGpRecipe recipe_;
  Index features_;
  Parameters<T> parameters_;
  std::vector<Layer> hidden_;
  OutputLayer<T> last_;
  std::vector<Part> parts_;
  const RowStore<T>* rows_ = nullptr;
  std::span<const double> weights_;
  double total_weight_ = 0;
};

}  // namespace askance
