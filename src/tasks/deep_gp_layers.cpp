// A fitted DeepGP's parameters, in the units of its table.
#include "compute/product.h"
#include "tasks/feature_units.h"
#include "tasks/fitted_deep_gp.h"

namespace askance {
namespace {

// Undoes the whitening: u = prior mean + amplitude L v.
template <class Layer>
GpLayer summarise(const Layer& layer, const FeatureUnits& inputs, double prior_mean,
                  double amplitude) {
  const ScratchScope scope;
  const Index points = layer.whitening().size();
  GpLayer out{inputs.summarise(layer.whitening().kernel()), prior_mean, {layer.outputs(), points}};
  out.amplitude = amplitude;
  const View<double> factor = layer.whitening().factor();
  for (Index r = 0; r < layer.outputs(); ++r) {
    const ScratchScope output_scope;
    const View<double> mean = scratch<double>(1, points);
    multiply(mean, layer.whitened_mean(r), lower_transposed(factor), amplitude);
    for (Index m = 0; m < points; ++m) out.q_mean[r][m] = prior_mean + mean[0][m];
    const View<double> covariance = layer.whitened_covariance(r);
    const View<double> half = scratch_like(covariance);
    multiply(half, lower(factor), covariance);
    multiply_symmetric(covariance, half, lower_transposed(factor), amplitude * amplitude);
    out.q_covariance.push_back(to_rows(covariance));
  }
  return out;
}

}  // namespace

// An inner layer adds to its inputs, so every layer's inputs can be given in the columns' units.
std::vector<GpLayer> DeepGP::layers() const {
  const FittedDeepGp& self = as_deep_gp(*fitted_);
  return self.typed.use([&]<class T>(const TypedDeepGp<T>& t) {
    std::vector<GpLayer> out;
    FeatureUnits inputs(self.map, t.scaling);
    Index latents = 0;
    for (const auto& layer : t.stack->hidden()) {
      const auto* inner = std::get_if<InnerLayer<T>>(&layer);
      if (inner == nullptr) {
        inputs.append(sentence("w", latents++));
        continue;
      }
      const View<T> mixing = inner->mixing();
      Array& shown = out.emplace_back(summarise(*inner, inputs, 0, 1)).mixing;
      shown = {mixing.rows, mixing.cols};
      for (Index r = 0; r < mixing.rows; ++r) {
        for (Index f = 0; f < mixing.cols; ++f) shown[r][f] = inputs.units[f] * mixing[r][f];
      }
      inputs.keep_first(mixing.cols);
    }
    const OutputLayer<T>& last = t.stack->last();
    out.push_back(summarise(last, inputs, self.scale.restore(0),
                            self.target_deviation() * std::sqrt(last.signal())));
    return out;
  });
}

double DeepGP::noise_std() const {
  const FittedDeepGp& self = as_deep_gp(*fitted_);
  return self.target_deviation() *
         std::sqrt(self.typed.use([](const auto& t) { return t.stack->last().noise(); }));
}

double DeepGP::kl_divergence() const {
  ThreadPool pool({.threads = 1});
  return as_deep_gp(*fitted_).typed.use(
      [&](const auto& t) { return t.stack->kl_divergence(pool); });
}

}  // namespace askance
