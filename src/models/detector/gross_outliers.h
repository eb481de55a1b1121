#pragma once

#include "models/detector/variables.h"

namespace askance {

// The rows of `values` (variables, n), in order, but for a handful that lie far beyond all the
// others and must not make their own region normal.
std::vector<Index> without_gross_outliers(const Variables& variables, In<float> values);

}  // namespace askance
