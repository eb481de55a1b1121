#pragma once

#include "compute/matrix.h"

namespace askance {

// Sets `inverse` to L^-1, where L L' = `symmetric`, whose upper triangle is read and destroyed.
// Returns false if that is not positive definite. Unlike the inverse of the matrix itself, L^-1
// can safely be rounded to float.
[[nodiscard]] bool invert_cholesky(View<double> inverse, View<double> symmetric);

// log det of the matrix that `inverse` came from
double log_determinant(In<double> inverse);

}  // namespace askance
