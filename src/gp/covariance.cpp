#include "gp/covariance.h"

#include "compute/arithmetic.h"
#include "compute/product.h"

namespace askance {

template <class T>
Covariance<T> scratch_covariance(KernelFamily family, Index points, Index cols) {
  const View<T> values = scratch<T>(points, cols);
  return {values, family == KernelFamily::kRbf ? values : scratch<T>(points, cols)};
}

template <class T>
View<T> squared_norms(In<T> z) {
  const View<T> norms = scratch_zeros<T>(1, z.rows);
  AddRowDots<T>{norms[0], z, z}.run();
  return norms;
}

template <class T>
void covariance(KernelFamily family, Covariance<T> out, In<T> z, const T* z_norms, In<T> x,
                const T* x_norms) {
  if (family == KernelFamily::kAdditive) return AdditiveKernel<T>{out.values, z, x}.run();
  const ScratchScope scope;
  if (x_norms == nullptr) {
    const View<T> norms = scratch<T>(1, x.cols);
    ColumnDots<T>{norms[0], x, x}.run();
    x_norms = norms[0];
  }
  multiply(out.values, z, x);
  RadialProfile<T>{out.values, out.slopes, z_norms, x_norms, family}.run();
}

template <class T>
void covariance_adjoint(KernelFamily family, Covariance<T> forward, View<T> d_values, In<T> z,
                        In<T> x, View<T> d_z, View<T> d_x, In<T> x_turned) {
  const ScratchScope scope;
  if (family == KernelFamily::kAdditive) {
    return AdditiveKernelAdjoint<T>{d_z, d_x ? d_x : scratch_zeros<T>(x.rows, x.cols), d_values, z,
                                    x}
        .run();
  }
  const View<T> e = d_values;
  Hadamard<T>{e, e, forward.slopes}.run();
  const View<T> row_sums = scratch_zeros<T>(1, e.rows);
  AddRowDots<T>{row_sums[0], e, {}, -1}.run();
  add_product(d_z, e, x_turned ? Factor<T>(x_turned) : transposed(x));
  AffineRows<T>{d_z, z, row_sums[0], nullptr, true}.run();
  if (!d_x) return;
  const View<T> col_sums = scratch<T>(1, e.cols);
  ColumnDots<T>{col_sums[0], e}.run();
  add_product(d_x, transposed(z), e);
  Hadamard<T>{d_x, x, col_sums.repeated(x.rows), -1, true}.run();
}

#define ASKANCE_INSTANTIATE(T)                                    \
  template decltype(scratch_covariance<T>) scratch_covariance<T>; \
  template decltype(squared_norms<T>) squared_norms<T>;           \
  template decltype(covariance<T>) covariance<T>;                 \
  template decltype(covariance_adjoint<T>) covariance_adjoint<T>
ASKANCE_INSTANTIATE(float);
ASKANCE_INSTANTIATE(double);

}  // namespace askance
