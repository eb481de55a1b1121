#include "models/deep_gp/output_layer.h"

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/product.h"

namespace askance {

template <class T>
OutputLayer<T>::OutputLayer(Parameters<T>& parameters, const OutputShape& shape)
    : p_(parameters),
      noise_floor_(shape.noise_floor),
      whitening_(parameters, "last.", shape.kernel, shape.inducing_jitter),
      log_variance_(parameters.add("last.log_variance", 1, 1)),
      log_noise_(parameters.add("last.log_noise", 1, 1, shape.noise_learning)),
      shift_(parameters.add_wide("last.shift", 1, size())),
      precision_(parameters.add_wide("last.precision", size(), size())),
      mean_(parameters.add_prepared(1, size())),
      change_(parameters.add_prepared(size(), size())),
      wide_mean_(parameters.add_wide_prepared(1, size())),
      root_(parameters.add_wide_prepared(size(), size())),
      mean_sum_(parameters.add_sum(1, size())),
      change_sum_(parameters.add_sum(size(), size())) {}

template <class T>
double OutputLayer<T>::noise() const {
  return std::exp(double{p_[log_noise_][0][0]}) + noise_floor_;
}

template <class T>
void OutputLayer<T>::set_noise(double noise) const {
  p_[log_noise_][0][0] = static_cast<T>(std::log(std::max(noise - noise_floor_, noise / 2)));
}

template <class T>
void OutputLayer<T>::reset(double noise) const {
  set_noise(noise);
  fill(p_.wide(shift_), 0);
  fill(p_.wide(precision_), 0);
  add_to_diagonal(p_.wide(precision_), 1);
}

template <class T>
bool OutputLayer<T>::prepare(Index part, ThreadPool& pool) {
  if (part == 0) return whitening_.prepare(pool);
  const View<double> root = p_.wide(root_);
  const View<double> covariance = scratch_copy(p_.wide(precision_));
  if (!invert_cholesky(root, covariance)) return false;
  multiply_symmetric(covariance, lower_transposed(root), lower(root));
  const View<double> half = scratch_zeros<double>(1, size());
  AddRowDots<double>{half[0], root, p_.wide(shift_).repeated(size())}.run();
  multiply(p_.wide(wide_mean_), half, lower(root));
  add_to_diagonal(covariance, -1);
  Narrow<T>{p_[mean_], p_.wide(wide_mean_)}.run();
  Narrow<T>{p_[change_], covariance}.run();
  return true;
}

template <class T>
double OutputLayer<T>::finish(Index part, ThreadPool& pool, double weight,
                              const Tensors<T>& gradient) const {
  if (part == 0) {
    whitening_.finish(pool, gradient);
    return 0;
  }
  MirrorLower<T>{gradient[change_sum_]}.run();
  const View<double> mean = p_.wide(wide_mean_);
  const View<double> root = p_.wide(root_);
  const double trace = dot<double>(root, root) - static_cast<double>(size());
  return -0.5 * weight * (trace + dot<double>(mean, mean) + log_determinant(root));
}

template <class T>
typename OutputLayer<T>::Trace OutputLayer<T>::forward(In<T> h) const {
  const auto s = static_cast<T>(signal());
  const Trace trace{whitening_.forward(h), scratch<T>(size(), h.cols), scratch<T>(1, h.cols),
                    scratch_filled<T>(1, h.cols, s)};
  const View<T> a = trace.features.a;
  multiply(trace.mean, p_[mean_], a, std::sqrt(s));
  multiply(trace.changed, p_[change_], a);
  ColumnDots<T>{trace.variance[0], a, trace.changed, s, true}.run();
  return trace;
}

template <class T>
void OutputLayer<T>::add_expected_log_likelihood(const Trace& trace, In<T> y, View<T> out) const {
  const View<T> error = scratch_copy(y);
  add(error, trace.mean, -1);
  const auto gain = static_cast<T>(-0.5 / noise());
  const auto shift = static_cast<T>(-0.5 * std::log(2 * std::numbers::pi * noise()));
  Hadamard<T>{out, error, error, gain, true}.run();
  AffineRows<T>{out, trace.variance, &gain, &shift, true}.run();
}

template <class T>
View<T> OutputLayer<T>::backward(const Trace& trace, In<T> y, In<T> weights,
                                 const Tensors<T>& gradient) const {
  const View<T> a = trace.features.a;
  const double s = signal();
  const double v = noise();
  const View<T> error = scratch_copy(y);
  const View<T> d_mean = scratch_like(error);
  add(error, trace.mean, -1);
  Hadamard<T>{d_mean, weights, error, static_cast<T>(1 / v)}.run();
  const double spread = dot<T>(weights, trace.variance) / v;
  gradient[log_variance_][0][0] += static_cast<T>(0.5 * (dot<T>(d_mean, trace.mean) - spread));
  gradient[log_noise_][0][0] += static_cast<T>(
      0.5 * (dot<T>(d_mean, error) + spread - dot<T>(weights)) * (v - noise_floor_) / v);

  const auto amplitude = static_cast<T>(std::sqrt(s));
  const View<T> a_turned = scratch<T>(a.cols, a.rows);
  const View<T> d_a = scratch_like(a);
  transpose(a_turned, a);
  add_product(gradient[mean_sum_], d_mean, a_turned, amplitude);
  Hadamard<T>{d_a, a, weights.repeated(size()), static_cast<T>(-0.5 * s / v)}.run();
  add_lower_product(gradient[change_sum_], d_a, a_turned);
  Hadamard<T>{d_a, trace.changed, weights.repeated(size()), static_cast<T>(-s / v)}.run();
  rescale(d_mean, amplitude);
  AffineRows<T>{d_a, d_mean.repeated(size()), p_[mean_][0], nullptr, true}.run();
  return whitening_.backward(trace.features, d_a, gradient, {}, a_turned);
}

template <class T>
void OutputLayer<T>::natural_step(double rate, double rows, const Tensors<T>& gradient) const {
  const ScratchScope scope;
  const View<double> d_change = widened<T>(gradient[change_sum_]);
  // Rounding in a sum of outer products must not make the precision indefinite.
  for (Index m = 0; m < size(); ++m) d_change[m][m] *= 1 + 4 * std::numeric_limits<T>::epsilon();
  const View<double> aim = widened<T>(gradient[mean_sum_]);
  AddRowDots<double>{aim[0], d_change, p_.wide(wide_mean_).repeated(size()), -2}.run();
  Combine<double>{p_.wide(shift_), aim, rate * rows, 1 - rate}.run();
  Combine<double>{p_.wide(precision_), d_change, -2 * rate * rows, 1 - rate}.run();
  add_to_diagonal(p_.wide(precision_), rate);
}

// With W = diag(weights):  P* = I + s A W A' / v,  P* m* = sqrt(s) A W y / v.
template <class T>
void OutputLayer<T>::collapse(In<T> h, In<T> y, In<double> weights) const {
  const ScratchScope scope;
  const View<double> a = widened<T>(whitening_.forward(h).a);
  const View<double> weighted = scratch_like(a);
  Hadamard<double>{weighted, a, weights.repeated(size()), 1 / noise()}.run();
  multiply_symmetric(p_.wide(precision_), weighted, transposed(a), signal());
  add_to_diagonal(p_.wide(precision_), 1);
  multiply(p_.wide(shift_), widened<T>(y), transposed(weighted), std::sqrt(signal()));
}

template <class T>
View<double> OutputLayer<T>::whitened_covariance(Index /*output*/) const {
  const View<double> out = scratch<double>(size(), size());
  multiply_symmetric(out, lower_transposed(p_.wide(root_)), lower(p_.wide(root_)));
  return out;
}

template <class T>
View<double> OutputLayer<T>::sample_values(Random random) const {
  const View<double> values = scratch_copy(p_.wide(wide_mean_));
  const View<double> noise = scratch_like(values);
  fill_normal(noise, random);
  add_product(values, noise, lower(p_.wide(root_)));
  return values;
}

template class OutputLayer<float>;
template class OutputLayer<double>;

}  // namespace askance
