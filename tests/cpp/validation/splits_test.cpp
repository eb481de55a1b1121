#include "validation/splits.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "validation/calibrator.h"

namespace askance {
namespace {

std::vector<uint64_t> random_keys(Index rows, Index groups, Random random) {
  std::vector<uint64_t> keys(rows);
  for (uint64_t& key : keys) key = random.below(groups);
  return keys;
}

std::set<uint64_t> keys_of(const std::vector<Index>& rows, const std::vector<uint64_t>& keys) {
  std::set<uint64_t> out;
  for (const Index row : rows) out.insert(keys[row]);
  return out;
}

// The held-out rows whose key no training row has.
Index strangers(const Split& split, const std::vector<uint64_t>& keys) {
  const std::set<uint64_t> known = keys_of(split.training, keys);
  return std::ranges::count_if(split.held_out,
                               [&](Index row) { return !known.contains(keys[row]); });
}

TEST(Splits, KeepGroupsTogetherAndHoldEachRowOutOnce) {
  for (const Index groups : {2, 3, 7, 50, 1000}) {
    const std::vector<uint64_t> keys = random_keys(200, groups, Random(groups));
    std::vector<Index> times(200);
    for (const Split& split : group_splits(keys, 5, 40, Random(1))) {
      EXPECT_FALSE(split.training.empty() || split.held_out.empty());
      EXPECT_EQ(split.training.size() + split.held_out.size(), 200U);
      EXPECT_EQ(strangers(split, keys), std::ssize(split.held_out));
      for (const Index row : split.held_out) ++times[row];
    }
    EXPECT_EQ(times, std::vector<Index>(200, 1)) << groups;
  }
}

TEST(Splits, DivideASingleGroupByRow) {
  EXPECT_EQ(group_splits(std::vector<uint64_t>(10), 2, 5, Random()).at(1).held_out.size(), 5U);
}

TEST(Splits, HoldOutWholeEntitiesOfEachColumn) {
  const std::vector entities = {random_keys(2000, 40, Random(1)), random_keys(2000, 90, Random(2))};
  const std::vector<Split> splits = entity_splits(entities, 2, 0.2, Random());
  ASSERT_EQ(splits.size(), 2U);
  for (const Split& split : splits) {
    for (const auto& keys : entities) EXPECT_NEAR(strangers(split, keys), 225, 60);
  }
}

TEST(Splits, WithinRowsStayAmongThem) {
  const std::vector<uint64_t> keys = random_keys(100, 30, Random(1));
  const std::vector<Index> rows = Random(2).choose(60, 100);
  Split split = split_within(rows, keys, 10, Random());
  EXPECT_EQ(strangers(split, keys), std::ssize(split.held_out));
  split.training.insert(split.training.end(), split.held_out.begin(), split.held_out.end());
  EXPECT_TRUE(std::ranges::is_permutation(split.training, rows));
}

TEST(Splits, BacktestsTrainOnThePastOnly) {
  std::vector<double> times;
  for (const uint64_t day : random_keys(500, 100, Random(1)))
    times.push_back(static_cast<double>(day));
  times[7] = NAN;
  const std::vector<Split> splits = backtests(times, std::vector{0.5, 0.75}, Random());
  ASSERT_EQ(splits.size(), 2U);
  for (const Split& split : splits) {
    double latest = 0;
    for (const Index row : split.training) latest = std::fmax(latest, times[row]);
    for (const Index row : split.held_out) EXPECT_GT(times[row], latest);
    EXPECT_NEAR(std::ssize(split.held_out), 125, 15);
  }
}

TEST(Splits, ResamplingFollowsTheWeightsToWithinOneDraw) {
  const std::vector<Index> rows = {5, 6, 7, 8};
  const std::vector<double> weights = {0.13, 0, 0.6, 0.27};
  const std::vector<Index> drawn = resample(rows, weights, 50, Random(1));
  for (size_t i = 0; i < rows.size(); ++i)
    EXPECT_NEAR(std::ranges::count(drawn, rows[i]), 50 * weights[i], 0.99);
  EXPECT_FALSE(std::ranges::is_sorted(drawn));
  EXPECT_EQ(resample(rows, std::vector(4, 0.25), 50, Random(1)), rows);
}

TEST(Calibrator, GivesRanksAndThresholdsThatAgree) {
  const Calibrator ranks({3, 1, 2, 2, 5, 4, 7, 6, 8});
  EXPECT_DOUBLE_EQ(ranks.p_value(9), 0.1);
  EXPECT_DOUBLE_EQ(ranks.p_value(2), 0.9);
  EXPECT_TRUE(std::isnan(ranks.p_value(NAN)));
  for (const double alpha : {0.1, 0.25, 0.5, 0.85}) {
    EXPECT_LE(ranks.p_value(ranks.threshold(alpha) + 0.01), alpha);
    EXPECT_GT(ranks.p_value(ranks.threshold(alpha)), alpha);
  }
}

}  // namespace
}  // namespace askance
