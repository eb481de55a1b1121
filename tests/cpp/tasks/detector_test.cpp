#include "askance/detector.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "fixtures/tables.h"

namespace askance {
namespace {

using namespace fixtures;

const Detector& detector() {
  static const Detector fitted = Detector::fit(numbers(1000), {.alpha = 0.1}).detector;
  return fitted;
}

TEST(Detector, FlagsTheShareOfNormalRowsThatAlphaAllows) {
  const std::vector<double> scores = detector().anomaly_score(numbers(3000, 1));
  const std::vector<double> p_values = detector().p_values(scores);
  double flagged = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    ASSERT_EQ(scores[i] > detector().threshold(), p_values[i] <= 0.1);
    flagged += p_values[i] <= 0.1;
  }
  EXPECT_NEAR(flagged / 3000, 0.1, 0.035);
}

// In the second row, a and c are each ordinary but do not go together.
TEST(Detector, FindsAndExplainsStrangeRows) {
  const double values[] = {0, 150, 0, 1.5, 50, -1.5};
  const Table rows = Table::from_rows(values, 2, 3);
  for (const double p : detector().p_values(detector().anomaly_score(rows))) EXPECT_LT(p, 0.01);
  const Explanation why = detector().explain(rows);
  EXPECT_GT(why.contribution[0][1], 0.8);
  EXPECT_NEAR(why.typical[0][1], 50, 20);
  EXPECT_GT(why.contribution[1][0] + why.contribution[1][2], 0.8);
}

// A table of this size has many cells, and rows set aside for calibration.
TEST(Detector, OfALargeTableIsTheSameOnAnyNumberOfThreads) {
  const Table rows = numbers(10'500);
  for (const bool contaminated : {false, true}) {
    const DetectorFit alone = Detector::fit(rows, {.contaminated = contaminated}, {.threads = 1});
    const DetectorFit shared = Detector::fit(rows, {.contaminated = contaminated}, {.threads = 5});
    EXPECT_TRUE(alone.detector.to_bytes() == shared.detector.to_bytes());
    EXPECT_EQ(alone.training_scores, shared.training_scores);
  }
}

TEST(Detector, CalibratesOnTheRowsThatItsSampleLeavesOver) {
  const Detector large = Detector::fit(numbers(60'000), {.alpha = 0.002}).detector;
  EXPECT_LT(large.smallest_p_value(), 1 / 30'000.0);
  const std::vector<double> scores = large.anomaly_score(numbers(100'000, 1));
  const auto flagged =
      std::ranges::count_if(scores, [&](double s) { return s > large.threshold(); });
  EXPECT_NEAR(static_cast<double>(flagged), 200, 70);
}

TEST(Detector, SavesAChangedAlpha) {
  const Detector strict = from_bytes(detector().with_alpha(0.02).to_bytes()).as<Detector>();
  EXPECT_EQ(strict.alpha(), 0.02);
  EXPECT_GT(strict.threshold(), detector().threshold());
  EXPECT_EQ(strict.anomaly_score(numbers(50, 1)), detector().anomaly_score(numbers(50, 1)));
}

}  // namespace
}  // namespace askance
