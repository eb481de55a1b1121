#pragma once

#include "askance/table.h"

// Small generated tables. Row i is the same for any number of rows.
namespace askance::specimens {

// Three related number columns, a to c.
Table numbers(Index rows, uint64_t seed = 0);
// Those, and a share, a boolean, a category, a time and a constant. Some cells are gaps.
Table mixed(Index rows, uint64_t seed = 0);
// The same, and an identifier and a category of many levels.
Table untidy(Index rows, uint64_t seed = 0);
// A noisy function of a and b.
std::vector<double> target(Index rows, uint64_t seed = 0);

}  // namespace askance::specimens
