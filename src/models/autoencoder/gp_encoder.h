#pragma once

#include "gp/kernel.h"
#include "models/autoencoder/encoder.h"

namespace askance {

struct GpEncoderShape {
  Index points = 0;
  Index features = 0;
  Index latents = 0;
  KernelFamily family = KernelFamily::kRbf;
  bool ard = false;
  double leash = 0;  // how far the geometry may move from its start; zero is without limit
  double jitter = 0;
  double variance_floor = 0;
};

// Eq. 5 of Buetepage, Maystre and Lalmas. With s = k(x, x), a kernel k of unit variance, and
// G_d = K + diag(v_d / s) for each latent dimension d:
//   mean_d = k' G_d^-1 y_d,    variance_d = s (1 - e_d),    e_d = k' G_d^-1 k.
// With b_d = G_d^-1 k and alpha_d = G_d^-1 y_d, the adjoints need no derivative of a factorisation:
//   d_k = sum_d (d_mean_d alpha_d + 2 d_e_d b_d),
//   d_y_d = G_d^-1 sum_rows d_mean_d k,
//   d_G_d = -sum_rows d_e_d b_d b_d' - d_y_d alpha_d'.
template <class T>
class GpEncoder final : public Encoder<T> {
 public:
  using Pass = typename Encoder<T>::Pass;

  GpEncoder(Parameters<T>& parameters, const GpEncoderShape& shape);

  void initialise(In<float> sample, Random random, ThreadPool& pool) override;
  bool prepare(ThreadPool& pool) override;
  Pass forward(In<T> x) const override;
  void backward(const Pass& pass, Posterior<T> adjoint, const Tensors<T>& gradient) const override;
  void finish(ThreadPool& pool, const Tensors<T>& gradient) const override;
  void mean_variance(In<T> x, double* out) const override;
  void sample_aggregate(View<T> latents, Random random, Index first) const override;

  const Kernel<T>& kernel() const { return kernel_; }
  // Y', log V' and log s
  View<T> targets() const { return p_[targets_]; }
  View<T> log_noise() const { return p_[log_noise_]; }
  T log_amplitude() const { return p_[log_amplitude_][0][0]; }

 private:
  Index size() const { return shape_.points; }
  View<T> inverse_factor(Index d) const { return p_[inverses_].row_range(d * size(), size()); }
  View<double> wide_inverse_factor(Index d) const {
    return p_.wide(wide_inverses_).row_range(d * size(), size());
  }
  void solve(Index d, View<double> row) const;

  const Parameters<T>& p_;
  GpEncoderShape shape_;
  Kernel<T> kernel_;
  Slot targets_, log_noise_, log_amplitude_;
  Slot inverses_, wide_inverses_, alpha_, noise_;
  Slot gram_sum_;
};

}  // namespace askance
