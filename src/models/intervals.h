#pragma once

#include "models/target_space.h"

// A nested family of intervals for each prediction, in which conformal calibration picks one size.
// Up to 1, an interval's size is the central mass that it holds. Beyond that, it reaches further by
// the excess, in standardised units, so that some size covers any target.
namespace askance {

// (2, columns), in scratch memory
View<double> central_intervals(const Mixture<double>& m, double size, const TargetSpace& space);

// For each column, the least size whose interval holds its `y`.
void covering_sizes(double* out, const Mixture<double>& m, std::span<const double> y,
                    const TargetSpace& space);

}  // namespace askance
