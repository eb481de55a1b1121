#pragma once

#include "askance/model.h"

namespace askance {

struct ColumnDrift {
  std::string name;
  /// How far the column moved, in standard errors.
  double statistic = 0;
  /// Allows for the number of columns that were tested.
  double p_value = 1;
};

struct Drift {
  /// The chance of so large a shift between two random parts of one table.
  double p_value = 1;
  /// The columns that were compared, the most shifted first.
  std::vector<ColumnDrift> columns;
  /// The reference's columns, with those that were left out.
  std::vector<ColumnSummary> reference;
};

/// Tests whether `batch` comes from the same distribution as `reference`.
Drift drift(const Table& reference, const Table& batch, const ModelOptions& options = {},
            const Runtime& runtime = {});

}  // namespace askance
