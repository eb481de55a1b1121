#include "compute/random.h"

#include <gtest/gtest.h>

#include <set>

#include "compute/arithmetic.h"

namespace askance {
namespace {

// Model files store seeds in place of the numbers that follow from them.
TEST(Random, IsSplitMix64) {
  constexpr uint64_t kFirstOutputOfSeedZero = 0xe220a8397b1dcdaf;
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  EXPECT_EQ(Random(-kGolden).bits_at(1), kFirstOutputOfSeedZero);
}

TEST(Random, ForksAndCountersNeverCollide) {
  std::set<uint64_t> seen;
  for (Index i = 0; i < 8000; ++i)
    seen.insert(Random().fork(i / 400).fork(i / 20 % 20).bits_at(i % 20));
  EXPECT_EQ(seen.size(), 8000U);
}

TEST(Random, ChoosesAPermutation) {
  for (const Index count : {1, 2, 3, 4, 5, 16, 17, 255, 1000}) {
    const std::vector<Index> chosen = Random(count).choose(count + 3, count);
    const std::set<Index> distinct(chosen.begin(), chosen.end());
    EXPECT_EQ(std::ssize(chosen), count);
    EXPECT_EQ(std::ssize(distinct), count);
    EXPECT_EQ(*distinct.begin(), 0);
    EXPECT_EQ(*distinct.rbegin(), count - 1);
  }
}

TEST(Random, APositionIsEquallyLikelyToHoldAnything) {
  constexpr Index kCount = 50;
  constexpr double kEach = 400;
  double hits[kCount] = {};
  for (Index seed = 0; seed < kEach * kCount; ++seed) ++hits[Random(seed).permuted(0, kCount)];
  for (const double count : hits) EXPECT_NEAR(count, kEach, 5 * std::sqrt(kEach));
}

TEST(Random, NormalsHaveTheRightMomentsAndAreUncorrelated) {
  constexpr Index kCount = 40'000;
  const double error = 4 / std::sqrt(kCount);
  const Matrix<double> z(3, kCount), squares(3, kCount);
  fill_normal(z.top(2), Random(1));
  Random scalar(2);
  for (double& value : z.span(2)) value = scalar.normal();
  Hadamard<double>{squares, z, z}.run();
  for (Index r = 0; r < z.rows; ++r) {
    EXPECT_NEAR(dot<double>(z.row(r)) / kCount, 0, error);
    EXPECT_NEAR(dot<double>(squares.row(r)) / kCount, 1, error * std::sqrt(2));
    EXPECT_NEAR(dot<double>(squares.row(r), squares.row(r)) / kCount, 3, error * std::sqrt(96));
    EXPECT_NEAR(dot<double>(z.row(r), z.row((r + 1) % z.rows)) / kCount, 0, error);
  }
}

}  // namespace
}  // namespace askance
