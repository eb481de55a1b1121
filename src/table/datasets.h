#pragma once

#include "askance/dataset.h"
#include "compute/random.h"

namespace askance {

// Refuses targets, weights or groups that do not match the rows, and names a row whose target is
// infinite or whose weight is not a finite number from zero.
void check_dataset(const Dataset& data);

Dataset select(const Dataset& data, const std::vector<Index>& rows);

// The rows that have a target and some weight, in their order; at most `most` random ones of them.
// There must be two.
Dataset usable_rows(const Dataset& data, Index most, Random random);

// As many rows, with no weights: they repeat in proportion to the weights that they had.
Dataset in_proportion(const Dataset& data, Random random);

}  // namespace askance
