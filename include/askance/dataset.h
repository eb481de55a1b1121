#pragma once

#include "askance/table.h"

namespace askance {

/// A table with what is known about its rows. Each vector is empty or has an entry for each row.
struct Dataset {
  Table table;
  /// What a model predicts. NaN is a missing target.
  std::vector<double> target;
  /// Exposure or survey weights, which are finite and not negative.
  std::vector<double> weights;
  /// Rows with the same code, such as a patient's visits, are never used to validate each other.
  /// A row with a negative code belongs to no group.
  std::vector<Index> groups;
};

}  // namespace askance
