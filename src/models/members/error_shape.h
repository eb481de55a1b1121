#pragma once

#include <span>

#include "compute/matrix.h"

namespace askance {

// A mixture of Gaussians for errors of about unit variance: rows of weights, means and variances.
Matrix<double> fit_error_shape(std::span<const double> errors);

// The same for standardised targets, from components at their quantiles.
Matrix<double> fit_modes(std::span<const double> sorted, Index components);

}  // namespace askance
