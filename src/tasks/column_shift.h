#pragma once

#include "askance/drift.h"
#include "compute/matrix.h"

// How one column is compared between two tables. `cells` holds the reference's and then the
// batch's, from position `split` on. Each function fills in the effect sizes of `found`, and
// returns the description that a PermutationTest compares, in scratch memory. A description depends
// on the pooled cells alone, and not on their sides, which keeps the test exact.
namespace askance {

// The RBF kernel between each cell's rank and a few evenly spaced inducing points, as in the
// GP-VAE's additive kernel.
View<float> describe_numbers(ColumnDrift& found, std::span<const double> cells, Index split);

// Each cell is a number that stands for its level.
View<float> describe_levels(ColumnDrift& found, std::span<const double> cells, Index split);

}  // namespace askance
