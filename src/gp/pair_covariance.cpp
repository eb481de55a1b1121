#include "gp/pair_covariance.h"

#include "compute/arithmetic.h"
#include "compute/sample_groups.h"

namespace askance {

template <class T>
Covariance<T> pair_covariance(KernelFamily family, In<T> x, Index samples) {
  const Covariance<T> out = scratch_covariance<T>(family, pair_count(samples), x.cols / samples);
  const ScratchScope scope;
  if (family == KernelFamily::kAdditive) {
    fill(out.values, 0);
    for (Index f = 0; f < x.rows; ++f) {
      const ScratchScope feature_scope;
      add(out.values, pair_covariance<T>(KernelFamily::kRbf, x.row(f), samples).values,
          1 / static_cast<T>(x.rows));
    }
    return out;
  }
  // With norms of zero, the profile takes -r^2 / 2 for a product.
  const T* zeros = scratch_zeros<T>(1, std::max(out.values.rows, out.values.cols))[0];
  PairDistances<T>{out.values, x, samples, -0.5}.run();
  RadialProfile<T>{out.values, out.slopes, zeros, zeros, family}.run();
  return out;
}

template <class T>
void pair_covariance_adjoint(KernelFamily family, Covariance<T> forward, View<T> d_values, In<T> x,
                             Index samples, View<T> d_x) {
  if (family != KernelFamily::kAdditive) {
    Hadamard<T>{d_values, d_values, forward.slopes}.run();
    return PairKernelAdjoint<T>{d_x, d_values, x, samples}.run();
  }
  rescale(d_values, 1 / static_cast<T>(x.rows));
  for (Index f = 0; f < x.rows; ++f) {
    const ScratchScope scope;
    pair_covariance_adjoint<T>(KernelFamily::kRbf,
                               pair_covariance<T>(KernelFamily::kRbf, x.row(f), samples),
                               scratch_copy(d_values), x.row(f), samples, d_x.row(f));
  }
}

template decltype(pair_covariance<float>) pair_covariance<float>;
template decltype(pair_covariance<double>) pair_covariance<double>;
template decltype(pair_covariance_adjoint<float>) pair_covariance_adjoint<float>;
template decltype(pair_covariance_adjoint<double>) pair_covariance_adjoint<double>;

}  // namespace askance
