#include "models/deep_gp/stack.h"

#include <numeric>

#include "compute/arithmetic.h"

namespace askance {
namespace {

KernelShape kernel_shape(const DeepGpRecipe& recipe, Index inputs) {
  return {recipe.points,         inputs, recipe.kernel, true, recipe.point_learning,
          recipe.length_learning};
}

template <class T>
Index noise_rows_of(const typename DeepGpStack<T>::Layer& layer) {
  const auto* inner = std::get_if<InnerLayer<T>>(&layer);
  return inner != nullptr ? inner->outputs() : 1;
}

}  // namespace

template <class T>
DeepGpStack<T>::DeepGpStack(const DeepGpRecipe& recipe, Index features)
    : recipe_(recipe),
      features_(features),
      last_(parameters_, {.kernel = kernel_shape(recipe, build_hidden_layers()),
                          .inducing_jitter = recipe.inducing_jitter,
                          .noise_floor = recipe.noise_floor,
                          .noise_learning = recipe.noise_learning}) {
  for (Index part = 0; part < std::max(last_.parts(), 1 + recipe.width); ++part) {
    if (part < last_.parts()) parts_.push_back({nullptr, part});
    for (Layer& layer : hidden_) {
      if (auto* inner = std::get_if<InnerLayer<T>>(&layer)) parts_.push_back({inner, part});
    }
  }
}

// Returns the number of inputs of the last layer.
template <class T>
Index DeepGpStack<T>::build_hidden_layers() {
  Index inputs = features_;
  Index latents = 0;
  Index gps = 0;
  for (const LayerKind kind : recipe_.hidden) {
    if (kind == LayerKind::kLatent) {
      hidden_.emplace_back(LatentLayer<T>(parameters_, "lv" + std::to_string(latents++) + ".",
                                          features_ + 2, recipe_.recognition));
      ++inputs;
      continue;
    }
    const Index kept = recipe_.carry_latent ? inputs : features_;
    hidden_.emplace_back(InnerLayer<T>(parameters_, "gp" + std::to_string(gps++) + ".",
                                       {.kernel = kernel_shape(recipe_, inputs),
                                        .outputs = recipe_.width,
                                        .kept = kept,
                                        .diagonal = recipe_.diagonal,
                                        .inducing_jitter = recipe_.inducing_jitter,
                                        .sample_jitter = recipe_.sample_jitter,
                                        .mean_learning = recipe_.mean_learning,
                                        .mixing_learning = recipe_.mixing_learning}));
    inputs = kept;
  }
  return inputs;
}

template <class T>
std::vector<const Kernel<T>*> DeepGpStack<T>::kernels() const {
  std::vector<const Kernel<T>*> all;
  for (const Layer& layer : hidden_) {
    if (const auto* inner = std::get_if<InnerLayer<T>>(&layer))
      all.push_back(&inner->whitening().kernel());
  }
  all.push_back(&last_.whitening().kernel());
  return all;
}

template <class T>
void DeepGpStack<T>::set_rows(const RowStore<T>* rows, std::span<const double> weights) {
  rows_ = rows;
  weights_ = weights;
  if (rows == nullptr) return;
  total_weight_ = weights.empty() ? static_cast<double>(rows->rows())
                                  : std::accumulate(weights.begin(), weights.end(), 0.0);
}

template <class T>
bool DeepGpStack<T>::prepare(ThreadPool& pool) {
  if (recipe_.collapsed && rows_ != nullptr) return prepare_collapsed(pool);
  std::atomic<bool> factored = true;
  pool.for_each(std::ssize(parts_), [&](Index i) {
    const auto [layer, part] = parts_[i];
    if (!(layer != nullptr ? layer->prepare(part, pool) : last_.prepare(part, pool)))
      factored = false;
  });
  return factored;
}

template <class T>
bool DeepGpStack<T>::prepare_collapsed(ThreadPool& pool) {
  const ScratchScope scope;
  if (!last_.prepare(0, pool)) return false;
  const View<T> all = scratch<T>(rows_->width(), rows());
  const View<double> weights = scratch_filled<double>(1, rows(), 1);
  transpose(all, rows_->values());
  std::ranges::copy(weights_, weights[0]);
  last_.collapse(all.top(features_), all.row(features_), weights);
  return last_.prepare(1, pool);
}

template <class T>
double DeepGpStack<T>::finish(ThreadPool& pool, const Tensors<T>& gradient) {
  return finish(pool, 1 / total_weight_, gradient);
}

template <class T>
double DeepGpStack<T>::finish(ThreadPool& pool, double weight, const Tensors<T>& gradient) const {
  const std::span<double> terms = scratch_records<double>(parts_.size());
  pool.for_each(std::ssize(parts_), [&](Index i) {
    const auto [layer, part] = parts_[i];
    terms[i] = layer != nullptr ? layer->finish(part, pool, weight, gradient)
                                : last_.finish(part, pool, weight, gradient);
  });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

template <class T>
double DeepGpStack<T>::kl_divergence(ThreadPool& pool) const {
  const ScratchScope scope;
  const Tensors<T> unused{scratch_zeros<T>(1, parameters_.learned().cols),
                          scratch_zeros<T>(1, parameters_.sums_size())};
  return -finish(pool, 1, unused);
}

template <class T>
void DeepGpStack<T>::update(Index step, double rate_scale, const Tensors<T>& gradient) {
  if (recipe_.collapsed) return;
  last_.natural_step(rate_scale * recipe_.natural_rate_at(step), total_weight_, gradient);
}

template <class T>
Index DeepGpStack<T>::noise_rows() const {
  Index rows = 0;
  for (const Layer& layer : hidden_) rows += noise_rows_of<T>(layer);
  return rows;
}

template <class T>
View<T> DeepGpStack<T>::draw_noise(const Tile& tile) const {
  const Index n = tile.size();
  const View<T> noise = scratch<T>(noise_rows(), recipe_.samples * n);
  for (Index k = 0; k < recipe_.samples; ++k)
    FillNormal<T>{noise.col_range(k * n, n), tile.random.fork(k), tile.position}.run();
  return noise;
}

template <class T>
typename DeepGpStack<T>::Trace DeepGpStack<T>::forward(In<T> row, In<T> noise,
                                                       ThreadPool* pool) const {
  const Index n = row.cols;
  const Index samples = recipe_.samples;
  const View<T> y = scratch<T>(1, samples * n);
  const View<T> weights = scratch_zeros<T>(1, samples * n);  // their logarithms at first
  const std::span<Step> steps = scratch_records<Step>(hidden_.size());
  tile_columns(y, row.row(features_));

  // Layers before the first latent variable have one column for a row.
  In<T> h = row.top(features_);
  for (Index i = 0, first = 0; i < std::ssize(hidden_); first += noise_rows_of<T>(hidden_[i++])) {
    steps[i].input_cols = h.cols;
    if (const auto* inner = std::get_if<InnerLayer<T>>(&hidden_[i])) {
      steps[i].inner = inner->forward(h, recipe_.joint ? h.cols / n : 1,
                                      noise.row_range(first, inner->outputs()), pool);
      h = steps[i].inner.output;
    } else {
      steps[i].latent = std::get<LatentLayer<T>>(hidden_[i])
                            .forward(h, row, noise.row(first), log_ratio(), weights[0]);
      h = steps[i].latent.output;
    }
  }
  const auto output = last_.forward(h);
  last_.add_expected_log_likelihood(output, y, weights);

  const View<T> by_sample{weights.data, samples, n, n};
  const View<T> terms = scratch<T>(1, n);
  if (recipe_.importance_weighted) {
    const T shift = -std::log(static_cast<T>(samples));
    SoftmaxColumns<T>{by_sample, terms[0]}.run();
    AffineRows<T>{terms, terms, nullptr, &shift}.run();
  } else {
    ColumnDots<T>{terms[0], by_sample, {}, 1 / static_cast<T>(samples)}.run();
    fill(weights, 1 / static_cast<T>(samples));
  }
  return {steps, output, y, weights, terms};
}

template <class T>
double DeepGpStack<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  const Index n = tile.size();
  const auto [steps, output, y, d_terms, row_terms] =
      forward(rows_->gather(tile.rows), draw_noise(tile), tile.pool);
  const double unit = static_cast<double>(rows()) / total_weight_ / static_cast<double>(tile.batch);
  const View<T> row_shares = scratch<T>(1, n);
  for (Index i = 0; i < n; ++i)
    row_shares[0][i] = static_cast<T>(weights_.empty() ? unit : unit * weights_[tile.rows[i]]);
  const View<T> by_sample{d_terms.data, recipe_.samples, n, n};
  Hadamard<T>{by_sample, by_sample, row_shares.repeated(recipe_.samples)}.run();

  View<T> d_h = last_.backward(output, y, d_terms, gradient);
  for (Index i = std::ssize(hidden_) - 1; i >= 0; --i) {
    const auto* inner = std::get_if<InnerLayer<T>>(&hidden_[i]);
    d_h = inner != nullptr ? inner->backward(steps[i].inner, d_h, gradient)
                           : std::get<LatentLayer<T>>(hidden_[i])
                                 .backward(steps[i].latent, d_h, steps[i].input_cols, log_ratio(),
                                           d_terms[0], gradient);
  }
  return dot<T>(row_terms, row_shares);
}

template <class T>
typename OutputLayer<T>::Trace DeepGpStack<T>::propagate(In<T> x, In<T> noise) const {
  Index first = 0;
  for (const Layer& layer : hidden_) {
    const In<T> draws = noise.row_range(first, noise_rows_of<T>(layer));
    const auto* inner = std::get_if<InnerLayer<T>>(&layer);
    x = inner != nullptr ? inner->forward(x, 1, draws).output : LatentLayer<T>::append(x, draws);
    first += draws.rows;
  }
  return last_.forward(x);
}

template class DeepGpStack<float>;
template class DeepGpStack<double>;

}  // namespace askance
