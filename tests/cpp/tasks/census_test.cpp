#include <gtest/gtest.h>

#include <numeric>

#include "askance/askance.h"
#include "compute/random.h"
#include "fixtures/tables.h"

namespace askance {
namespace {

using namespace fixtures;

Table range_of(const Table& table, Index first, Index end) {
  std::vector<Index> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  return table.select(rows);
}

TEST(Census, OfPartsInAnyOrderIsThatOfTheWhole) {
  const Table table = untidy(500);
  const Census whole(table);
  Census merged;
  for (const auto& [first, end] : {std::pair{300, 500}, {0, 0}, {0, 1}, {1, 300}})
    merged.merge(Census::from_bytes(Census(range_of(table, first, end)).to_bytes()));
  ASSERT_EQ(merged.rows(), 500);
  const auto fields = [](const ColumnCensus& c) {
    return std::tie(c.name, c.values, c.lowest, c.highest, c.at_lowest, c.at_highest, c.levels);
  };
  for (size_t c = 0; c < whole.columns().size(); ++c)
    EXPECT_EQ(fields(merged.columns()[c]), fields(whole.columns()[c]));
  EXPECT_THROW(merged.merge(Census(numbers(5))), InputError);
  EXPECT_THROW(numbers(5).as_sample_of(merged), InputError);
}

TEST(Census, GivesASampleTheColumnsOfItsTable) {
  const Table table = untidy(3000);
  const Table sample = table.select(Random().choose(200, 3000)).as_sample_of(Census(table));
  const Detector sampled = Detector::fit(sample).detector;
  const std::vector<ColumnSummary> expected = Detector::fit(table).detector.columns();
  const std::vector<ColumnSummary> found = sampled.columns();
  EXPECT_EQ(sampled.training_rows(), 3000);
  const auto fields = [](const ColumnSummary& c) {
    return std::tie(c.kind, c.left_out, c.gaps, c.levels, c.counts);
  };
  for (size_t c = 0; c < found.size(); ++c) EXPECT_EQ(fields(found[c]), fields(expected[c]));
}

TEST(Census, KnowsALoneChangeThatTheSampleMissed) {
  Table table = numbers(1000);
  std::vector<double> flag(1000, 7);
  flag.back() = 8;
  table.add("flag", flag);
  const Detector detector =
      Detector::fit(range_of(table, 0, 400).as_sample_of(Census(table))).detector;
  const Table last = range_of(table, 999, 1000);
  EXPECT_GT(detector.own_score(last)[0], detector.threshold());
  EXPECT_GT(detector.explain_own(last).contribution[0][3], 0.9);
}

TEST(Delegate, GivesTheModelThatIsTrainedInPlace) {
  RegressorOptions options;
  options.effort = Effort::kFast;
  const Table rows = mixed(60);
  std::vector<std::string> results;
  const MemberDelegate backwards = [&](const std::string& job, Index count) {
    EXPECT_THROW(Regressor::train_member(job, count), InputError);
    results.resize(count);
    for (Index i = count - 1; i >= 0; --i) results[i] = Regressor::train_member(job, i);
    return results;
  };
  EXPECT_TRUE(Regressor::fit(rows, target(60), options, {}, backwards).to_bytes() ==
              Regressor::fit(rows, target(60), options).to_bytes());
  // The networks and the trees of two folds, and the three kinds of each of two backtests.
  EXPECT_EQ(results.size(), 10);
}

}  // namespace
}  // namespace askance
