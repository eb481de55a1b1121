#pragma once

#include <optional>
#include <vector>

#include "askance/runtime.h"

namespace askance::checking {

// The coefficients of the fewest of `columns` that give `target` almost exactly in most rows, with
// 0 for the others; or nothing. Missing cells are NaN. Rows are weighed down by iteratively
// reweighted least squares, and columns are then dropped by backward elimination.
std::optional<std::vector<double>> near_exact_fit(const std::vector<std::vector<double>>& columns,
                                                  const std::vector<double>& target);

}  // namespace askance::checking
