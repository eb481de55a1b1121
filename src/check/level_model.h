#pragma once

#include "check/column_profile.h"
#include "check/residual_law.h"

namespace askance::checking {

// Judges a category that follows from several columns, or from a range of a number, as a grade does
// from a score. Only rows whose forest is all but unanimous count: if hardly any of those has
// another level, then those few are slips.
class LevelModel {
 public:
  LevelModel() = default;
  // `predictions` are of `rows`, which say what is usual.
  LevelModel(const JudgedColumn& column, std::span<const Index> rows,
             std::span<const Prediction> predictions, double dirt);

  bool is_rule() const { return odds_ > 1; }
  Suspicion judge(int32_t level, Prediction prediction, const ColumnProfile& profile) const;

 private:
  double odds_ = 0;
};

}  // namespace askance::checking
