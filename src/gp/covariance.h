#pragma once

#include "compute/kernel_rows.h"

namespace askance {

// k(z_m, x_c) between points z (M, d) and a tile x (d, n), both divided by their lengthscales.
template <class T>
struct Covariance {
  View<T> values;
  View<T>
      slopes;  // -2 dk/d(r^2); `values` itself for the RBF kernel, and unused by the additive one

  Covariance row_range(Index first, Index count) const {
    return {values.row_range(first, count), slopes.row_range(first, count)};
  }
};

template <class T>
Covariance<T> scratch_covariance(KernelFamily family, Index points, Index cols);

// |z_m|^2, as one row in scratch memory
template <class T>
View<T> squared_norms(In<T> z);

template <class T>
void covariance(KernelFamily family, Covariance<T> out, In<T> z, const T* z_norms, In<T> x,
                const T* x_norms = nullptr);

// With E = d_values * slopes, entry by entry:
//   d_z += E x' - rowsum(E) z,    d_x += z' E - colsum(E) x.
// `d_values` is destroyed, and `d_x` may be empty. `x_turned` is x', if the caller has it.
template <class T>
void covariance_adjoint(KernelFamily family, Covariance<T> forward, View<T> d_values, In<T> z,
                        In<T> x, View<T> d_z, View<T> d_x, In<T> x_turned = {});

}  // namespace askance
