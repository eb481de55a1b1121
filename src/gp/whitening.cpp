#include "gp/whitening.h"

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/product.h"

namespace askance {
namespace {

// Up to here, rounding alone can make a factorisation fail, and more jitter changes no answer.
constexpr double kRoundingJitter = 1e-9;

}  // namespace

template <class T>
Whitening<T>::Whitening(Parameters<T>& parameters, const std::string& name,
                        const KernelShape& shape, double jitter)
    : p_(parameters),
      kernel_(parameters, name, shape),
      least_jitter_(jitter),
      inverse_(parameters.add_prepared(shape.points, shape.points)),
      wide_inverse_(parameters.add_wide_prepared(shape.points, shape.points)),
      outer_sum_(parameters.add_sum(shape.points, shape.points)) {}

template <class T>
bool Whitening<T>::prepare(ThreadPool& pool) {
  const ScratchScope scope;
  kernel_.prepare(pool);
  const View<double> gram = scratch_like(kernel_.gram());
  for (jitter_ = least_jitter_;; jitter_ *= 10) {
    copy(gram, kernel_.gram());
    add_to_diagonal(gram, jitter_);
    if (invert_cholesky(inverse_factor(), gram)) break;
    if (jitter_ == 0 || jitter_ > kRoundingJitter) return false;
  }
  Narrow<T>{p_[inverse_], inverse_factor()}.run();
  return true;
}

template <class T>
View<double> Whitening<T>::factor() const {
  const View<double> gram = scratch_copy(kernel_.gram());
  const View<double> out = scratch_like(gram);
  add_to_diagonal(gram, jitter_);
  multiply(out, gram, lower_transposed(inverse_factor()));
  zero_upper(out);
  return out;
}

template <class T>
typename Whitening<T>::Trace Whitening<T>::forward(In<T> x) const {
  const Trace trace{kernel_.forward(x), scratch<T>(size(), x.cols)};
  multiply(trace.a, lower(p_[inverse_]), trace.kernel.k.values);
  return trace;
}

template <class T>
View<T> Whitening<T>::backward(const Trace& trace, In<T> d_a, const Tensors<T>& gradient,
                               View<T> d_scaled, In<T> a_turned) const {
  add_lower_product(gradient[outer_sum_], d_a,
                    a_turned ? Factor<T>(a_turned) : transposed(trace.a));
  const View<T> d_k = scratch_like(d_a);
  multiply(d_k, lower_transposed(p_[inverse_]), d_a);
  return kernel_.backward(trace.kernel, d_k, gradient, d_scaled);
}

// sym(tril F) = H + H', where H is tril F with half its diagonal. Products of H stay triangular,
// which saves more than half of the arithmetic.
template <class T>
void Whitening<T>::finish(ThreadPool& pool, const Tensors<T>& gradient) const {
  const ScratchScope scope;
  const View<double> h = widened<T>(gradient[outer_sum_]);
  zero_upper(h);
  for (Index m = 0; m < size(); ++m) h[m][m] /= 2;
  const View<double> right = scratch_like(h);
  multiply(right, lower(h), lower(inverse_factor()));
  const View<double> d_gram = h;
  multiply(d_gram, lower_transposed(inverse_factor()), lower(right), -0.5);
  transpose(right, d_gram);
  add(d_gram, right);
  kernel_.finish(pool, d_gram, gradient);
}

template class Whitening<float>;
template class Whitening<double>;

}  // namespace askance
