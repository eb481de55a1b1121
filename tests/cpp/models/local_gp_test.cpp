#include "models/detector/local_gp.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "plain_gp.h"

namespace askance {
namespace {

constexpr Index kFeatures = 4;
constexpr double kNoise = 0.1;
constexpr double kJitter = 1e-5;

struct LocalGpScore : testing::Test {
  LocalGpScore() { fill_normal<float>(points, Random(1)); }

  double kernel(Index m, const float* x) const {
    return std::exp(-squared_distance(points[m], x, kFeatures) / 2);
  }

  // -log of the explained share, without the point `absent`.
  double plain(const float* x, Index absent = -1) const {
    const PlainGp gp(points.rows, [&](Index i, Index j) {
      return kernel(i, points[j]) + (i != j        ? 0
                                     : i == absent ? 1e30
                                                   : kNoise / counts[i] + kJitter);
    });
    const auto cross = [&](Index m) { return kernel(m, x); };
    return -std::log(gp.form(cross, cross));
  }

  float score(const float* x, float extra, float local_share) const {
    const Matrix<float> z(kFeatures, 1);
    for (Index f = 0; f < kFeatures; ++f) z[f][0] = x[f];
    float out = 0;
    LocalGp(points, counts, kNoise, kJitter).score(&out, z, &extra, local_share);
    return out;
  }

  const std::vector<Index> counts = {1, 5, 2, 9, 1, 3, 3, 7, 2, 1, 4, 6, 2, 8};
  const Matrix<float> points{std::ssize(counts), kFeatures};
};

// At the furthest, the kernel itself underflows in float.
TEST_F(LocalGpScore, IsThePlainFormulaNearAndFar) {
  for (const float reach : {0.1F, 1.F, 3.F, 9.F}) {
    const float x[] = {reach, -reach, 0.5F, reach};
    EXPECT_NEAR(score(x, 0, 0), std::log(plain(x)), 1e-4) << reach;
    EXPECT_NEAR(score(x, 2, 0), std::log(plain(x) + 2), 1e-4) << reach;
  }
}

TEST_F(LocalGpScore, AtAPointLosesAShareOfThatPointsLeftOutScore) {
  EXPECT_NEAR(score(points[3], 0, 0) - score(points[3], 0, 0.5),
              0.5 * std::log(plain(points[3], 3)), 1e-3);
}

}  // namespace
}  // namespace askance
