#pragma once

#include "table/feature_map.h"

namespace askance {

// The rows that a Detector's fit uses, in random order.
struct Sample {
  std::vector<Index> rows;
  Matrix<float> features;
  std::vector<uint64_t> keys;
  std::vector<float> novel;  // cells in each row

  // `picks` must rise.
  void keep(const std::vector<Index>& picks);
};

// A handful of rows, far beyond all the others, cannot make their own region normal. The furthest
// inflates its column's scale and so hides the next, hence the rounds.
void drop_strays(Sample& sample, const std::vector<FeatureInfo>& info);

}  // namespace askance
