#include "models/deep_gp/inner_layer.h"

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "compute/sample_groups.h"
#include "gp/pair_covariance.h"

namespace askance {

template <class T>
InnerLayer<T>::InnerLayer(Parameters<T>& parameters, const std::string& name,
                          const InnerShape& shape)
    : p_(parameters),
      shape_(shape),
      whitening_(parameters, name, shape.kernel, shape.inducing_jitter),
      mixing_(parameters.add(name + "mixing", shape.outputs, shape.kept, shape.mixing_learning)),
      mean_(parameters.add(name + "mean", shape.outputs, size(), shape.mean_learning)),
      spread_(shape.diagonal ? parameters.add(name + "log_scale", shape.outputs, size())
                             : parameters.add(name + "root", shape.outputs * size(), size())),
      change_(parameters.add_prepared(spread_.rows, size())) {}

template <class T>
void InnerLayer<T>::set_deviation(double deviation) const {
  fill(p_[spread_], static_cast<T>(shape_.diagonal ? std::log(deviation) : 0));
  for (Index r = 0; r < outputs() && !shape_.diagonal; ++r)
    add_to_diagonal(part_of(p_[spread_], r), static_cast<T>(deviation));
}

template <class T>
bool InnerLayer<T>::prepare(Index part, ThreadPool& pool) {
  if (part == 0) return whitening_.prepare(pool);
  const View<T> spread = part_of(p_[spread_], part - 1);
  const View<T> change = part_of(p_[change_], part - 1);
  if (shape_.diagonal) {
    for (Index m = 0; m < size(); ++m) change[0][m] = std::expm1(2 * spread[0][m]);
  } else {
    multiply_symmetric(change, lower(spread), lower_transposed(spread));
    add_to_diagonal<T>(change, -1);
  }
  return true;
}

template <class T>
double InnerLayer<T>::finish(Index part, ThreadPool& pool, double weight,
                             const Tensors<T>& gradient) const {
  if (part == 0) {
    whitening_.finish(pool, gradient);
    return 0;
  }
  const Index r = part - 1;
  const auto w = static_cast<T>(weight);
  const View<T> mean = p_[mean_].row(r);
  const View<T> spread = part_of(p_[spread_], r);
  const View<T> d_spread = part_of(gradient[spread_], r);
  const View<T> change = part_of(p_[change_], r);
  add(gradient[mean_].row(r), mean, -w);
  double twice_kl = dot<T>(mean, mean);
  if (shape_.diagonal) {
    twice_kl += dot<T>(change) - 2 * dot<T>(spread);
    for (Index m = 0; m < size(); ++m)
      d_spread[0][m] = 2 * (1 + change[0][m]) * d_spread[0][m] - w * change[0][m];
    return -0.5 * weight * twice_kl;
  }
  MirrorLower<T>{d_spread}.run();
  add_to_diagonal(d_spread, -w / 2);
  Multiply<T>{d_spread, scratch_copy(d_spread), lower(spread), 2, false, true}.run();
  zero_upper(d_spread);
  for (Index m = 0; m < size(); ++m) {
    twice_kl += change[m][m] - 2 * std::log(std::abs(spread[m][m]));
    d_spread[m][m] += w / spread[m][m];
  }
  return -0.5 * weight * twice_kl;
}

template <class T>
View<T> InnerLayer<T>::mix(In<T> h, In<T> draws) const {
  const View<T> out = scratch_copy(h.top(shape_.kept));
  add_product(out, transposed(mixing()), draws);
  return out;
}

template <class T>
typename InnerLayer<T>::Trace InnerLayer<T>::forward(In<T> h, Index samples, In<T> noise,
                                                     ThreadPool* pool) const {
  const Index pairs = pair_count(samples);
  const Index n = h.cols / samples;
  Trace trace{whitening_.forward(h),
              samples,
              noise,
              {},
              scratch<T>(shape_.diagonal ? size() : outputs() * size(), h.cols),
              scratch<T>(outputs() * pairs, n),
              scratch<T>(outputs(), h.cols),
              {}};
  const View<T> a = trace.features.a;
  trace.prior = pair_covariance<T>(shape_.kernel.family, trace.features.kernel.scaled, samples);
  multiply(trace.draws, p_[mean_], a);
  // A diagonal posterior's outputs are too little work to share, and take turns in one buffer.
  trace.pool = shape_.diagonal ? nullptr : pool;
  for_each(trace.pool, outputs(), [&](Index r) {
    const View<T> changed = shape_.diagonal ? trace.changes : part_of(trace.changes, r);
    if (shape_.diagonal) {
      AffineRows<T>{changed, a, p_[change_][r]}.run();
    } else {
      multiply(changed, part_of(p_[change_], r), a);
    }
    const View<T> covariance = trace.factors.row_range(r * pairs, pairs);
    copy(covariance, trace.prior.values);
    AddPairDots<T>{covariance, a, changed, samples}.run();
    CorrelatedDraw<T>{trace.draws[r], covariance, noise[r], samples,
                      static_cast<T>(shape_.sample_jitter)}
        .run();
  });
  trace.output = mix(h, trace.draws);
  return trace;
}

template <class T>
View<T> InnerLayer<T>::backward(const Trace& trace, In<T> d_output,
                                const Tensors<T>& gradient) const {
  const View<T> a = trace.features.a;
  const Index samples = trace.samples;
  const Index pairs = pair_count(samples);
  const View<T> d_draws = scratch_like(trace.draws);
  const View<T> d_a = scratch_like(a);
  const View<T> a_turned = scratch<T>(a.cols, a.rows);
  transpose(a_turned, a);
  multiply(d_draws, mixing(), d_output);
  add_product(gradient[mixing_], trace.draws, transposed(d_output));
  add_product(gradient[mean_], d_draws, a_turned);
  multiply(d_a, transposed(p_[mean_]), d_draws);

  const View<T> d_covariances = scratch_like(trace.factors);
  for_each(trace.pool, outputs(), [&](Index r) {
    const ScratchScope scope;
    const View<T> w = d_covariances.row_range(r * pairs, pairs);
    const View<T> weighted = scratch_like(a);
    CorrelatedDrawAdjoint<T>{w,
                             d_draws[r],
                             trace.factors.row_range(r * pairs, pairs),
                             trace.noise[r],
                             samples,
                             static_cast<T>(shape_.sample_jitter)}
        .run();
    MixSamples<T>{weighted, a, w, samples}.run();
    if (!shape_.diagonal)
      return add_lower_product(part_of(gradient[spread_], r), weighted, a_turned);
    AddRowDots<T>{gradient[spread_][r], weighted, a}.run();
    const View<T> twice = scratch<T>(1, size());
    Combine<T>{twice, p_[change_].row(r), 2}.run();
    AffineRows<T>{d_a, weighted, twice[0], nullptr, true}.run();
  });
  const View<T> d_prior = scratch_zeros<T>(pairs, d_covariances.cols);
  for (Index r = 0; r < outputs(); ++r) {
    const View<T> w = d_covariances.row_range(r * pairs, pairs);
    add(d_prior, w);
    if (!shape_.diagonal) MixSamples<T>{d_a, part_of(trace.changes, r), w, samples, 2, true}.run();
  }
  const View<T> scaled = trace.features.kernel.scaled;
  const View<T> d_scaled = scratch_zeros<T>(scaled.rows, scaled.cols);
  pair_covariance_adjoint<T>(shape_.kernel.family, trace.prior, d_prior, scaled, samples, d_scaled);
  const View<T> d_h = whitening_.backward(trace.features, d_a, gradient, d_scaled, a_turned);
  add(d_h.top(shape_.kept), d_output);
  return d_h;
}

template <class T>
View<double> InnerLayer<T>::sample_values(Random random) const {
  const View<T> values = scratch_copy(p_[mean_]);
  const View<T> noise = scratch_like(values);
  fill_normal(noise, random);
  for (Index r = 0; r < outputs(); ++r) {
    const View<T> spread = scratch_copy(part_of(p_[spread_], r));
    if (shape_.diagonal) {
      Apply<T>{spread, spread, Function::kExp}.run();
      Hadamard<T>{values.row(r), spread, noise.row(r), 1, true}.run();
    } else {
      AddRowDots<T>{values[r], spread, noise.row(r).repeated(size())}.run();
    }
  }
  return widened<T>(values);
}

template <class T>
View<double> InnerLayer<T>::whitened_mean(Index r) const {
  return widened<T>(p_[mean_].row(r));
}

template <class T>
View<double> InnerLayer<T>::whitened_covariance(Index r) const {
  const View<double> out = scratch_zeros<double>(size(), size());
  const View<double> spread = widened<T>(part_of(p_[spread_], r));
  if (shape_.diagonal) {
    for (Index m = 0; m < size(); ++m) out[m][m] = std::exp(2 * spread[0][m]);
  } else {
    multiply_symmetric(out, lower(spread), lower_transposed(spread));
  }
  return out;
}

template class InnerLayer<float>;
template class InnerLayer<double>;

}  // namespace askance
