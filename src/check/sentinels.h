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
  // A sorted sample of the values that are neither customary nor 0, and how many there are.
  std::vector<double> others_;
  Index distinct_ = 0;
  bool has_zero_ = false;
};

}  // namespace askance::checking
