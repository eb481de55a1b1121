#include "gp/kmeans.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "gp/principal_axes.h"

namespace askance {
namespace {

// Point i lies around (20 (i mod blobs), -5).
Matrix<float> blobs(Index count, Index blobs, double deviation) {
  Matrix<float> points(2, count);
  fill_normal<float>(points, Random(1), deviation);
  for (Index i = 0; i < count; ++i) {
    points[0][i] += static_cast<float>(20 * (i % blobs));
    points[1][i] -= 5;
  }
  return points;
}

TEST(KMeans, FindsSeparateBlobs) {
  ThreadPool pool;
  const Clusters found = kmeans(blobs(700, 7, 0.1), 7, 3, Random(2), pool);
  ASSERT_EQ(found.counts, std::vector<Index>(7, 100));
  for (Index i = 0; i < 700; ++i) {
    EXPECT_NEAR(found.centres[found.labels[i]][0], 20 * (i % 7), 0.05);
    EXPECT_NEAR(found.centres[found.labels[i]][1], -5, 0.05);
  }
}

TEST(KMeans, GivesNoMoreClustersThanDistinctPoints) {
  ThreadPool pool;
  EXPECT_EQ(kmeans(blobs(90, 3, 0), 10, 3, Random(2), pool).counts, std::vector<Index>(3, 30));
  EXPECT_EQ(kmeans(blobs(1, 1, 0), 10, 3, Random(2), pool).counts, std::vector<Index>{1});
}

TEST(KMeans, FindsTheNearestCentre) {
  const Matrix<float> centres(19, 2), points = blobs(333, 1, 3);
  fill_normal<float>(centres, Random(3), 5);
  std::vector<Index> labels(points.cols);
  find_nearest(labels.data(), centres, points);
  for (Index i = 0; i < points.cols; ++i) {
    const auto distance = [&](Index m) {
      return std::hypot(centres[m][0] - points[0][i], centres[m][1] - points[1][i]);
    };
    for (Index m = 0; m < centres.rows; ++m) ASSERT_LE(distance(labels[i]), distance(m) + 1e-4);
  }
}

TEST(PrincipalAxes, AreThoseOfAPlaneAndNoMore) {
  const Matrix<float> points(3, 4);
  for (Index i = 0; i < 4; ++i) {
    points[0][i] = i < 2 ? 3 : -3;
    points[1][i] = i < 2 ? 4 : -4;
    points[2][i] = i % 2 == 0 ? 2 : -2;
  }
  const PrincipalAxes found = principal_axes(points, 3);
  ASSERT_EQ(found.axes.rows, 2);
  EXPECT_NEAR(found.variances[0], 25, 1e-4);
  EXPECT_NEAR(found.variances[1], 4, 1e-4);
  EXPECT_NEAR(std::abs(0.6 * found.axes[0][0] + 0.8 * found.axes[0][1]), 1, 1e-6);
  EXPECT_NEAR(std::abs(found.axes[1][2]), 1, 1e-6);
}

}  // namespace
}  // namespace askance
