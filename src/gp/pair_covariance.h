#pragma once

#include "gp/covariance.h"

// The kernel between the samples of each row, laid out as in compute/sample_groups.h. `x` is
// already divided by the lengthscales.
namespace askance {

// (pairs, rows), in scratch memory
template <class T>
Covariance<T> pair_covariance(KernelFamily family, In<T> x, Index samples);

// Adds to d_x. `d_values` is the symmetric adjoint of the pairs, and is destroyed.
template <class T>
void pair_covariance_adjoint(KernelFamily family, Covariance<T> forward, View<T> d_values, In<T> x,
                             Index samples, View<T> d_x);

}  // namespace askance
