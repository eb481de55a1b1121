#include "models/baselines/conditional_vae.h"

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {

void ConditionalVaeShape::serialize(const Node& node) {
  recognition.serialize(node.child("recognition"));
  node.bounded("noise_floor", noise_floor, 0, 1);
}

template <class T>
ConditionalVae<T>::ConditionalVae(Index features, const std::vector<Index>& hidden,
                                  const ConditionalVaeShape& shape)
    : noise_floor_(shape.noise_floor),
      latent_(parameters_, "lv0.", features + 2, shape.recognition),
      decoder_(parameters_, "decoder.", {features + 1, hidden, 1}),
      raw_noise_(parameters_.add("raw_noise", 1, 1)) {}

// The noise and q(w) start as they do in the published deep GP.
template <class T>
void ConditionalVae<T>::initialise(const RowStore<T>* rows, Random random) {
  rows_ = rows;
  parameters_.allocate();
  latent_.initialise(random.fork(0), 0.05, 0);
  decoder_.initialise(random.fork(1), 2, 1);
  parameters_[raw_noise_][0][0] = static_cast<T>(std::log(0.01));
}

template <class T>
double ConditionalVae<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  const Index n = tile.size();
  const Index features = rows_->width() - 2;
  const T share = 1 / static_cast<T>(tile.batch);
  const View<T> row = rows_->gather(tile.rows);
  const View<T> noise = scratch<T>(1, n);
  const View<T> bound = scratch_zeros<T>(1, n);
  const View<T> raw = scratch_filled<T>(1, n, parameters_[raw_noise_][0][0]);
  FillNormal<T>{noise, tile.random, tile.position}.run();
  const auto latent = latent_.forward(row.top(features), row, noise, LogRatio::kExpected, bound[0]);
  const auto decoded = decoder_.forward(latent.output);
  GaussianLikelihood<T>{bound[0], decoded.output, raw, row.row(features),
                        static_cast<T>(noise_floor_)}
      .run();

  AddRowDots<T>{gradient[raw_noise_][0], raw, {}, share}.run();
  rescale(decoded.output, share);
  const View<T> d_h = decoder_.backward(decoded, decoded.output, gradient);
  latent_.backward(latent, d_h, n, LogRatio::kExpected, scratch_filled<T>(1, n, share)[0],
                   gradient);
  return share * dot<T>(bound);
}

template <class T>
void ConditionalVae<T>::predict(In<T> x, std::span<const double> latents,
                                const Prediction& out) const {
  fill(out.mixture.weights, 1 / static_cast<double>(latents.size()));
  fill(out.mixture.variances,
       std::log1p(std::exp(double{parameters_[raw_noise_][0][0]})) + noise_floor_);
  std::fill_n(out.model_variance, x.cols, 0);
  for (Index path = 0; path < std::ssize(latents); ++path) {
    const ScratchScope scope;
    const View<T> w = scratch_filled<T>(1, x.cols, static_cast<T>(latents[path]));
    Widen<T>{out.mixture.means.row(path), decoder_.forward(LatentLayer<T>::append(x, w)).output}
        .run();
  }
}

template class ConditionalVae<float>;
template class ConditionalVae<double>;

}  // namespace askance
