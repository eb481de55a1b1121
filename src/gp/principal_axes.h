#pragma once

#include <vector>

#include "compute/matrix.h"

namespace askance {

struct PrincipalAxes {
  Matrix<double> axes;            // (count, features), of unit length
  std::vector<double> variances;  // mean squares along each, the largest first
};

// The leading axes of `points` (features, n) about the origin. There are fewer than `count` if the
// points span fewer. The cost is linear in the features.
PrincipalAxes principal_axes(In<float> points, Index count);

}  // namespace askance
