#pragma once

#include "check/suspicion.h"
#include "check/vocabulary.h"

namespace askance::checking {

// Whether systems are known to write this value for "unknown".
bool is_customary(double value, ColumnKind kind);

// Finds the numbers and dates that systems write for "unknown", where the column's other values
// keep well away from them.
class Sentinels {
 public:
  Sentinels() = default;
  explicit Sentinels(const Vocabulary& vocabulary);

  // `share` of the column has this value.
  Suspicion judge(double value, double share, const ColumnFormat& format) const;

 private:
  // Of the distinct other values: nearly the least, the median and nearly the greatest.
  double low_ = 0, middle_ = 0, high_ = 0;
  Index distinct_ = 0;
  std::vector<double> extremes_;
};

}  // namespace askance::checking
