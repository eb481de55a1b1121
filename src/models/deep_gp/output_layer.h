#pragma once

#include "compute/random.h"
#include "compute/scratch.h"
#include "gp/whitening.h"

namespace askance {

struct OutputShape {
  KernelShape kernel;
  double inducing_jitter = 0;
  double noise_floor = 0;
  Learning noise_learning;
};

// The last GP, of variance s, and Gaussian noise of variance v. With q = N(m, S) and C = S - I, its
// expectation is analytic:
//   E log p(y | f) = -(((y - sqrt(s) m.a)^2 + s (1 + a' C a)) / v + log 2 pi v) / 2.
// q is kept as its precision P and shift P m, in double, and moves by natural gradients.
template <class T>
class OutputLayer {
 public:
  struct Trace {
    typename Whitening<T>::Trace features;
    View<T> changed;   // C a
    View<T> mean;      // of f
    View<T> variance;  // of f
  };

  OutputLayer(Parameters<T>& parameters, const OutputShape& shape);

  const Whitening<T>& whitening() const { return whitening_; }
  static constexpr Index outputs() { return 1; }
  double signal() const { return std::exp(double{p_[log_variance_][0][0]}); }
  double noise() const;
  void set_signal(double signal) const {
    p_[log_variance_][0][0] = static_cast<T>(std::log(signal));
  }
  void set_noise(double noise) const;
  // Sets the noise, and q to the prior.
  void reset(double noise) const;

  static constexpr Index parts() { return 2; }
  [[nodiscard]] bool prepare(Index part, ThreadPool& pool);
  double finish(Index part, ThreadPool& pool, double weight, const Tensors<T>& gradient) const;

  Trace forward(In<T> h) const;
  void add_expected_log_likelihood(const Trace& trace, In<T> y, View<T> out) const;
  // `weights` is the adjoint of the expected log-likelihoods. Returns that of h.
  View<T> backward(const Trace& trace, In<T> y, In<T> weights, const Tensors<T>& gradient) const;

  // The data term is quadratic in q, so its gradient gives the best q for this batch,
  //   P* = I - 2 d_C,    P* m* = d_m - 2 d_C m,
  // and a natural-gradient step moves a share `rate` of the way there. The gradient is that of the
  // bound divided by `rows`.
  void natural_step(double rate, double rows, const Tensors<T>& gradient) const;

  // Sets q to that optimum for all the rows, which turns the bound into Titsias's (2009) collapsed
  // one. At the optimum the bound's derivative by q is zero, so `backward` stays its gradient.
  // `weights` count each row. Part 0 must be prepared, and part 1 is then due.
  void collapse(In<T> h, In<T> y, In<double> weights) const;

  // m and S, in scratch memory
  View<double> whitened_mean(Index /*output*/) const { return scratch_copy(p_.wide(wide_mean_)); }
  View<double> whitened_covariance(Index output) const;
  // A draw of the whitened inducing values, (1, M).
  View<double> sample_values(Random random) const;

 private:
  Index size() const { return whitening_.size(); }

  const Parameters<T>& p_;
  double noise_floor_;
  Whitening<T> whitening_;
  Slot log_variance_, log_noise_, shift_, precision_;
  Slot mean_, change_, wide_mean_, root_;  // root' root = S
  Slot mean_sum_, change_sum_;
};

}  // namespace askance
