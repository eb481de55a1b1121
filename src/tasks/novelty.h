#pragma once

#include "compute/arithmetic.h"
#include "table/schema.h"

namespace askance {

// Finds cells of a kind that no other training row has: a gap, an unseen level, or a change in a
// constant column. A distance may not notice one among many columns, yet it is plainly strange.
// That holds only if training rows seldom had such cells themselves.
class Novelty {
 public:
  Novelty() = default;
  explicit Novelty(const Schema& schema);

  // Calls found(u, i) for each novel cell. With `own`, the rows are training rows.
  template <class Found>
  void find(In<double> cells, bool own, const Found& found) const {
    const Index self = own ? 1 : 0;
    for (Index u = 0; u < cells.rows; ++u) {
      const ColumnModel& column = schema_->used_column(u);
      const bool gaps = watch_gaps_ && column.gaps <= self;
      const bool values =
          column.is_category() ? watch_levels_[u] : watch_constants_ && column.differing <= self;
      if (!values && !(gaps && std::isnan(dot<double>(cells.row(u))))) continue;
      for (Index i = 0; i < cells.cols; ++i) {
        const double cell = cells[u][i];
        if (std::isnan(cell) ? gaps : values && is_new_value(column, cell, self)) found(u, i);
      }
    }
  }

 private:
  static bool is_new_value(const ColumnModel& column, double cell, Index self);

  const Schema* schema_ = nullptr;
  bool watch_gaps_ = false;
  bool watch_constants_ = false;
  std::vector<bool> watch_levels_;
};

}  // namespace askance
