#include "validation/score_map.h"

#include <gtest/gtest.h>

#include <cmath>

namespace askance {
namespace {

// The quantiles of `shift` plus an exponential, whose surprisal is the distance from `shift`.
Calibrator exponential(double shift, double scale) {
  std::vector<double> scores;
  for (int i = 0; i < 5000; ++i) scores.push_back(shift - scale * std::log((i + 0.5) / 5000));
  return Calibrator(scores);
}

TEST(ScoreMap, GivesTheSurprisalWithinTheHeldOutScoresAndBeyond) {
  const ScoreMap map = ScoreMap::to_surprisal(exponential(7, 3), 0, 0);
  for (const double surprisal : {0.2, 1.0, 4.0, 7.0, 30.0})
    EXPECT_NEAR(map(7 + 3 * surprisal), surprisal, 0.02 + 0.06 * surprisal);
}

TEST(ScoreMap, KeepsRisingWhereAllScoresTie) {
  const ScoreMap map = ScoreMap::to_surprisal(Calibrator(std::vector<double>(50, 2)), 0, 0.1);
  EXPECT_LT(map(2), map(3));
  EXPECT_LT(map(1e6), map(1e7));
}

TEST(ScoreMap, MakesNoMoreOfANarrowSpreadThanItsSlopeAllows) {
  const ScoreMap map = ScoreMap::to_surprisal(exponential(0, 0.01), 0.1, 0, 1);
  EXPECT_NEAR(map(3), 3, 0.1);
}

TEST(ScoreMap, LowersScoresAndNeverRaisesThem) {
  const Calibrator low = exponential(0, 1);
  const Calibrator high = exponential(2, 2);
  EXPECT_NEAR(ScoreMap::lowering(high, low)(8), 3, 0.01);
  EXPECT_NEAR(ScoreMap::lowering(low, high)(3), 3, 0.01);
}

}  // namespace
}  // namespace askance
