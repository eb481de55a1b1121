#pragma once

#include "table/feature_map.h"

namespace askance {

enum class ScalingKind {
  kStandard,  // unit variance
  kRange,     // equal ranges, with a mean variance of one
  kSoft,      // 3 asinh(z / 3) of the standardised z, which only tames the tails
};

// Puts features on the common scale that a kernel sees, and centres them. The features of a coded
// column share one factor, so that the column as a whole counts like any other.
template <class T>
class Scaling {
 public:
  Scaling() = default;
  // `sample` is (features, rows).
  Scaling(ScalingKind kind, const FeatureMap& map, In<float> sample);

  // `out` may be `in`.
  void apply(View<T> out, In<T> in) const;
  // The inverse for one value, and the slope of a feature that is not warped.
  double restore(Index feature, double scaled) const;
  double slope(Index feature) const { return table_[kGain][feature] * table_[kOuterGain][feature]; }

  void serialize(const Node& node, Index features);

 private:
  // scaled = outer gain * f(gain * x + shift) + outer shift, where f is asinh for a warped feature
  enum Row : Index { kGain, kShift, kWarped, kOuterGain, kOuterShift, kRows };
  Matrix<T> table_;
};

}  // namespace askance
