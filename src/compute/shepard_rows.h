#pragma once

#include "compute/matrix.h"

namespace askance {

// The sums of inverse distance weighting (Shepard, 1968). Row r of `similarities` compares one
// place with every point, and top - similarity is their distance. With w = distance^-4,
//   totals[r] += sum_c w,    sums[r] += sum_c w values[c].
template <class T>
struct ShepardSums {
  T* totals;
  T* sums;
  In<T> similarities;
  const T* values;
  T top;
  void run() const;
};

}  // namespace askance
