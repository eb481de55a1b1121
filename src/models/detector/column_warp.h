#pragma once

#include "table/feature_map.h"

namespace askance {

// The lowest and highest value, the mean and the deviation of one row of a matrix.
struct Extent {
  explicit Extent(In<float> row);

  double low, high, mean, deviation;
};

// Maps each feature to the axis on which one group of the encoder measures distance. A warp bends
// only inside the training range; beyond it the map is linear, so scores rise without bound.
class ColumnWarp {
 public:
  enum class Kind {
    kRange,  // x / range
    kAsinh,  // asinh of the standardised x
    kRank,   // the quantile of x, plus half of x / range
  };

  ColumnWarp() = default;
  // `rows` is (features, n), in random order. If `fenced`, outliers among them do not set the
  // range.
  ColumnWarp(Kind kind, bool fenced, In<float> rows, const std::vector<FeatureInfo>& info,
             ThreadPool& pool);

  // A feature that was constant maps to zero, and each change in one adds one to `changes`.
  void apply(View<float> out, In<float> in, float* changes = nullptr) const;
  // The images of each feature's lowest and highest value, (features, 2), in scratch memory.
  View<float> ends() const;
  Index varying() const;

  void serialize(const Node& node, Index features);

 private:
  Matrix<float> coefficients_;
};

}  // namespace askance
