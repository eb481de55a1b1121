#pragma once

#include "gp/kernel.h"

namespace askance {

// The features a = L^-1 k(Z, x) of a whitened sparse GP, where L L' = K + jitter I.
//
// With F = sum over rows of d_a a', the adjoint of the factorisation is
//   d_K = -L^-T sym(tril F) L^-1 / 2,
// where sym copies the lower triangle over the upper one.
template <class T>
class Whitening {
 public:
  struct Trace {
    typename Kernel<T>::Trace kernel;
    View<T> a;
  };

  Whitening(Parameters<T>& parameters, const std::string& name, const KernelShape& shape,
            double jitter);

  const Kernel<T>& kernel() const { return kernel_; }
  Index size() const { return kernel_.size(); }
  View<double> inverse_factor() const { return p_.wide(wide_inverse_); }
  // L, in scratch memory
  View<double> factor() const;

  [[nodiscard]] bool prepare(ThreadPool& pool);
  Trace forward(In<T> x) const;
  // Returns the adjoint of x. `d_scaled` is as in Kernel::backward. `a_turned` is a', if the caller
  // has it.
  View<T> backward(const Trace& trace, In<T> d_a, const Tensors<T>& gradient, View<T> d_scaled = {},
                   In<T> a_turned = {}) const;
  void finish(ThreadPool& pool, const Tensors<T>& gradient) const;

 private:
  const Parameters<T>& p_;
  Kernel<T> kernel_;
  double least_jitter_;
  double jitter_ = 0;  // that the last factorisation needed
  Slot inverse_, wide_inverse_, outer_sum_;
};

}  // namespace askance
