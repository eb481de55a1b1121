#pragma once

#include "table/column_model.h"

namespace askance {

// Decides what a column of the training table holds, and learns its statistics. `target` is
// standardised, or empty.
ColumnModel fit_column(const Table& table, const Table& sample, const Column& column,
                       const ColumnOptions& options, std::span<const float> target);

// The fold that a training row is left out of. It is random, since levels often take turns.
Index effect_fold(Index row);

}  // namespace askance
