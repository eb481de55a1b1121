#pragma once

#include "compute/thread_pool.h"
#include "gp/covariance.h"
#include "train/parameters.h"

namespace askance {

// In the order of KernelFamily, and of the public KernelKind.
inline std::vector<std::string> kernel_names() {
  return {"rbf", "matern12", "matern32", "matern52", "additive"};
}

struct KernelShape {
  Index points = 0;
  Index features = 0;
  KernelFamily family = KernelFamily::kRbf;
  bool ard = true;
  Learning point_learning;
  Learning length_learning;
};

// A kernel of unit variance against learned inducing points Z, with learned lengthscales l.
// Until `finish`, the gradient of Z holds that of Z / l, and the gradient of log l the rows' part.
template <class T>
class Kernel {
 public:
  struct Trace {
    View<T> scaled;  // x / l
    Covariance<T> k;
  };

  Kernel(Parameters<T>& parameters, const std::string& name, const KernelShape& shape);

  KernelFamily family() const { return family_; }
  Index size() const { return points_.rows; }
  Index features() const { return points_.cols; }
  View<T> points() const { return p_[points_]; }
  View<T> log_lengths() const { return p_[log_lengths_]; }
  // These three are valid after `prepare`.
  View<T> scaled_points() const { return p_[scaled_]; }
  View<double> gram() const { return p_.wide(gram_); }
  View<T> scale(In<T> x) const;

  void prepare(ThreadPool& pool);
  Trace forward(In<T> x) const;
  // Destroys `d_values`. `d_scaled` is the adjoint of x / l so far, or empty for zero; the adjoint
  // of x is returned.
  View<T> backward(const Trace& trace, View<T> d_values, const Tensors<T>& gradient,
                   View<T> d_scaled = {}) const;
  // The same for an x whose adjoint nobody needs.
  void backward_to_parameters(const Trace& trace, View<T> d_values,
                              const Tensors<T>& gradient) const;
  // Destroys `d_gram`, which is symmetric.
  void finish(ThreadPool& pool, View<double> d_gram, const Tensors<T>& gradient) const;
  // The same in the rows' precision, for a Gram matrix whose noise keeps its adjoint small.
  void finish_narrow(ThreadPool& pool, View<T> d_gram, const Tensors<T>& gradient) const;

 private:
  Covariance<double> gram_covariance() const { return {gram(), p_.wide(gram_slopes_)}; }
  template <class AddBand>
  void finish_bands(ThreadPool& pool, const Tensors<T>& gradient, const AddBand& add_band) const;
  void subtract_from_lengths(In<T> by_feature, const Tensors<T>& gradient) const;

  const Parameters<T>& p_;
  KernelFamily family_;
  Slot points_, log_lengths_;
  Slot inverse_lengths_, scaled_, norms_;
  Slot wide_, wide_turned_, gram_, gram_slopes_;
};

}  // namespace askance
