#pragma once

#include "compute/random.h"
#include "gp/whitening.h"

namespace askance {

struct InnerShape {
  KernelShape kernel;
  Index outputs = 0;  // independent GPs
  Index kept = 0;     // leading inputs that the identity mean passes on
  bool diagonal = false;
  double inducing_jitter = 0;
  double sample_jitter = 0;
  Learning mean_learning;
  Learning mixing_learning;
};

// h -> h + mixing' f(h), where each f_r is a whitened sparse GP with q(v_r) = N(m_r, S_r).
// The samples of one row are jointly Gaussian under f_r. With C_r = S_r - I,
//   mean_i = m_r . a_i,    covariance_ij = k(h_i, h_j) + a_i' C_r a_j.
// For the symmetric adjoint W of that covariance,
//   d_a_i = 2 sum_j W_ij C_r a_j,    d_C_r = sum_ij W_ij a_j a_i',
// and keeping C_r a from the forward pass saves one wide product in three.
template <class T>
class InnerLayer {
 public:
  struct Trace {
    typename Whitening<T>::Trace features;
    Index samples;
    In<T> noise;
    Covariance<T> prior;  // k(h_i, h_j)
    View<T> changes;      // C_r a for each r, stacked
    View<T> factors;      // of the covariances, stacked
    View<T> draws;        // f
    View<T> output;
    ThreadPool* pool = nullptr;  // whose idle threads may take some of the outputs
  };

  InnerLayer(Parameters<T>& parameters, const std::string& name, const InnerShape& shape);

  const Whitening<T>& whitening() const { return whitening_; }
  Index outputs() const { return shape_.outputs; }
  View<T> mixing() const { return p_[mixing_]; }
  void set_deviation(double deviation) const;

  // Work that is done once a step comes in parts that can run at the same time.
  Index parts() const { return 1 + outputs(); }
  [[nodiscard]] bool prepare(Index part, ThreadPool& pool);
  // Adds the derivative of minus `weight` times the part's KL divergence, and returns that term.
  double finish(Index part, ThreadPool& pool, double weight, const Tensors<T>& gradient) const;

  // `samples` columns at a time are drawn jointly; 1 draws each by itself.
  Trace forward(In<T> h, Index samples, In<T> noise, ThreadPool* pool = nullptr) const;
  View<T> backward(const Trace& trace, In<T> d_output, const Tensors<T>& gradient) const;

  // h + mixing' draws
  View<T> mix(In<T> h, In<T> draws) const;
  // A draw of the whitened inducing values, (outputs, M).
  View<double> sample_values(Random random) const;
  // m_r and S_r, in scratch memory
  View<double> whitened_mean(Index r) const;
  View<double> whitened_covariance(Index r) const;

 private:
  Index size() const { return whitening_.size(); }
  // Output r's part of a stack with M rows for each output or, if q is diagonal, one.
  View<T> part_of(View<T> stack, Index r) const {
    return shape_.diagonal ? stack.row(r) : stack.row_range(r * size(), size());
  }

  const Parameters<T>& p_;
  InnerShape shape_;
  Whitening<T> whitening_;
  Slot mixing_, mean_;
  Slot spread_;  // log deviations, or lower Cholesky factors; its gradient is d_C until `finish`
  Slot change_;  // C
};

}  // namespace askance
