#include "models/deep_gp/stack.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "gp/kmeans.h"
#include "gp/principal_axes.h"

namespace askance {
namespace {

constexpr double kResidualWeight = 0.7;

KernelShape kernel_shape(const DeepGpRecipe& recipe, Index inputs) {
  return {recipe.points, inputs, KernelFamily::kRbf, true, {.gain = recipe.point_gain}, {}};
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
                          .noise_floor = recipe.noise_floor}) {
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
                                        .mean_gain = recipe_.mean_gain,
                                        .mixing_gain = recipe_.mixing_gain}));
    inputs = kept;
  }
  return inputs;
}

// Inducing inputs come from k-means, and the mixing from the principal axes of x.
template <class T>
void DeepGpStack<T>::initialise(In<float> sample, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  parameters_.allocate();
  const Matrix<float> centres = kmeans(sample, recipe_.points, 10, random.fork(0), pool).centres;
  const Matrix<double> axes = principal_axes(sample, recipe_.width).axes;
  const auto place = [&](const Kernel<T>& kernel) {
    fill_normal(kernel.points(), random.fork(1));
    for (Index m = 0; m < centres.rows; ++m) std::copy_n(centres[m], features_, kernel.points()[m]);
    fill(kernel.log_lengths(), static_cast<T>(0.5 * std::log(kernel.features())));
  };
  for (Index i = 0; i < std::ssize(hidden_); ++i) {
    const auto* inner = std::get_if<InnerLayer<T>>(&hidden_[i]);
    if (inner == nullptr) {
      std::get<LatentLayer<T>>(hidden_[i])
          .initialise(random.fork(2 + i), recipe_.latent_deviation,
                      recipe_.first_stage_steps > 0 ? kResidualWeight : 0);
      continue;
    }
    place(inner->whitening().kernel());
    inner->set_deviation(recipe_.inner_deviation);
    // A GP whose row of the mixing is zero would never start to learn.
    if (recipe_.mixing_gain > 0)
      fill_normal(inner->mixing().row_range(axes.rows, recipe_.width - axes.rows),
                  random.fork(2 + i), 0.1);
    Narrow<T>{inner->mixing().top(axes.rows).left(features_), axes}.run();
  }
  place(last_.whitening().kernel());
  last_.reset(recipe_.noise);
}

template <class T>
void DeepGpStack<T>::inherit(DeepGpStack& plain) {
  for (const auto& source : plain.parameters_.entries()) {
    const auto target =
        std::ranges::find(parameters_.entries(), source.name, &Parameters<T>::Entry::name);
    copy(parameters_[target->slot].left(source.slot.cols), plain.parameters_[source.slot]);
  }
  // Left as it was, the noise would explain every residual, and w could stay unused.
  last_.reset(0.1 * plain.last_.noise());
  const View<T> lengths = last_.whitening().kernel().log_lengths();
  fill(lengths.col_range(features_, lengths.cols - features_), 0);
}

template <class T>
bool DeepGpStack<T>::prepare(ThreadPool& pool) {
  std::atomic<bool> factored = true;
  pool.for_each(std::ssize(parts_), [&](Index i) {
    const auto [layer, part] = parts_[i];
    if (!(layer != nullptr ? layer->prepare(part, pool) : last_.prepare(part, pool)))
      factored = false;
  });
  return factored;
}

template <class T>
double DeepGpStack<T>::finish(ThreadPool& pool, const Tensors<T>& gradient) {
  const double weight = 1 / static_cast<double>(rows());
  const std::span<double> terms = scratch_records<double>(parts_.size());
  pool.for_each(std::ssize(parts_), [&](Index i) {
    const auto [layer, part] = parts_[i];
    terms[i] = layer != nullptr ? layer->finish(part, pool, weight, gradient)
                                : last_.finish(part, pool, weight, gradient);
  });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

template <class T>
void DeepGpStack<T>::update(Index step, double rate_scale, const Tensors<T>& gradient) {
  last_.natural_step(rate_scale * recipe_.natural_rate_at(step), static_cast<double>(rows()),
                     gradient);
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
double DeepGpStack<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  struct Step {
    Index input_cols;
    typename LatentLayer<T>::Trace latent;
    typename InnerLayer<T>::Trace inner;
  };
  const Index n = tile.size();
  const Index samples = recipe_.samples;
  const LogRatio ratio = recipe_.importance_weighted ? LogRatio::kSampled : LogRatio::kExpected;
  const View<T> row = rows_->gather(tile.rows);
  const View<T> noise = draw_noise(tile);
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
                                      noise.row_range(first, inner->outputs()));
      h = steps[i].inner.output;
    } else {
      steps[i].latent =
          std::get<LatentLayer<T>>(hidden_[i]).forward(h, row, noise.row(first), ratio, weights[0]);
      h = steps[i].latent.output;
    }
  }
  const auto output = last_.forward(h);
  last_.add_expected_log_likelihood(output, y, weights);

  double fit = 0;
  if (recipe_.importance_weighted) {
    const View<T> log_sums = scratch<T>(1, n);
    SoftmaxColumns<T>{{weights.data, samples, n, n}, log_sums[0]}.run();
    fit = dot<T>(log_sums) - static_cast<double>(n) * std::log(samples);
  } else {
    fit = dot<T>(weights) / static_cast<double>(samples);
    fill(weights, 1 / static_cast<T>(samples));
  }
  rescale(weights, 1 / static_cast<T>(tile.batch));

  View<T> d_h = last_.backward(output, y, weights, gradient);
  for (Index i = std::ssize(hidden_) - 1; i >= 0; --i) {
    const auto* inner = std::get_if<InnerLayer<T>>(&hidden_[i]);
    d_h = inner != nullptr ? inner->backward(steps[i].inner, d_h, gradient)
                           : std::get<LatentLayer<T>>(hidden_[i])
                                 .backward(steps[i].latent, d_h, steps[i].input_cols, ratio,
                                           weights[0], gradient);
  }
  return fit / static_cast<double>(tile.batch);
}

template <class T>
typename OutputLayer<T>::Trace DeepGpStack<T>::propagate(In<T> x, In<T> noise) const {
  Index first = 0;
  for (const Layer& layer : hidden_) {
    const In<T> own = noise.row_range(first, noise_rows_of<T>(layer));
    const auto* inner = std::get_if<InnerLayer<T>>(&layer);
    x = inner != nullptr ? inner->forward(x, 1, own).output : LatentLayer<T>::append(x, own);
    first += own.rows;
  }
  return last_.forward(x);
}

template class DeepGpStack<float>;
template class DeepGpStack<double>;

}  // namespace askance
