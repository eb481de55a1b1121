#pragma once

#include "compute/matrix.h"

namespace askance {

// One latent dimension of the GP encoder, set from the data with no gradient step: an RBF kernel of
// unit lengthscale, and noise v_m = noise / count_m on inducing point m.
//
// The latent variance is 1 - e, with e = |L^-1 k|^2. That saturates in float, so the score is
//   log(-log e),    -log e = d_min - log |L^-1 exp(-(d - d_min) / 2)|^2,
// where d holds the squared distances. A share of the scores that the nearby inducing points get
// when each is left out is then taken off, so that a sparse region is not held to a dense one's
// bar.
class LocalGp {
 public:
  // `points` is (M, features).
  LocalGp(In<float> points, std::span<const Index> counts, double noise, double jitter);

  // Destroys z (features, n). `extra` is added to -log e.
  void score(float* out, View<float> z, const float* extra, float local_share) const;

 private:
  enum Row : Index { kNorms, kCounts, kLeftOutScores, kRows };

  Matrix<float> shift_;  // minus the points' mean: near the origin, distances keep their digits
  Matrix<float> points_;
  Matrix<float> table_;
  Matrix<float> inverse_;
};

}  // namespace askance
