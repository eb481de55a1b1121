#pragma once

#include "askance/dataset.h"
#include "askance/model.h"

namespace askance {

struct ColumnDrift {
  std::string name;
  /// How far the column moved, in standard errors.
  double statistic = 0;
  /// Allows for the number of columns that were tested.
  double p_value = 1;
  /// At least this share of the batch would have to change to match the reference: the
  /// Kuiper distance of numbers, or the total variation distance of levels.
  double effect = 0;
  /// In the reference and in the batch: the share of missing cells, and the median of a number.
  std::pair<double, double> missing;
  std::pair<double, double> median;
  /// The share of the batch whose level the reference does not have.
  double new_levels = 0;
};

struct Drift {
  /// The chance of so large a shift between two random parts of one table.
  double p_value = 1;
  /// The columns that were compared, the most shifted first.
  std::vector<ColumnDrift> columns;
  /// The reference's columns, with those that were left out.
  std::vector<ColumnSummary> reference;
  /// The same test of the rows' anomaly scores, which sees a change in how columns go together.
  ColumnDrift relations;
  /// The columns that only the reference has, and those that only the batch has.
  std::vector<std::string> absent;
  std::vector<std::string> added;
};

/// Tests whether `batch` comes from the same distribution as `reference`.
Drift drift(const Table& reference, const Table& batch, const ModelOptions& options = {},
            const Runtime& runtime = {});
/// The same for rows in named groups, which then count as one draw each. Nothing else of a dataset
/// is used.
Drift drift(const Dataset& reference, const Dataset& batch, const ModelOptions& options = {},
            const Runtime& runtime = {});

}  // namespace askance
