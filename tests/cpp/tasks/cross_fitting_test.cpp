#include "askance/cross_fitting.h"

#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "fixtures/tables.h"

namespace askance {
namespace {

TEST(CrossFitRegressor, KeepsCopiesInOneFoldInsideTheSampleAndBeyondIt) {
  constexpr Index kDistinct = 45;
  std::vector<Index> copied(3 * kDistinct);
  std::vector<Index> positions(copied.size());
  std::iota(positions.begin(), positions.end(), 0);
  const std::vector<double> distinct = fixtures::target(kDistinct);
  std::vector<double> y;
  for (const Index row : positions) y.push_back(distinct[copied[row] = row % kDistinct]);
  const Table rows = fixtures::numbers(kDistinct).select(copied);
  const std::vector<Index> sampled(positions.begin(), positions.begin() + 2 * kDistinct);
  RegressorOptions options;
  options.effort = Effort::kFast;
  const CrossFitRegressor cross = CrossFitRegressor::fit(
      {rows.select(sampled), {y.begin(), y.begin() + 2 * kDistinct}, {}, {}}, sampled, options);

  const std::vector<Index> folds = cross.folds(rows, y, positions);
  EXPECT_EQ(std::set(folds.begin(), folds.end()).size(), 3);
  for (const Index row : positions) EXPECT_EQ(folds[row], folds[row % kDistinct]);

  const Scored whole = cross.surprise(rows, y, positions);
  const Scored part = CrossFitRegressor::from_bytes(cross.to_bytes())
                          .surprise(rows.select({100}), {&y[100], 1}, {&positions[100], 1});
  EXPECT_EQ(part.scores[0], whole.scores[100]);
  EXPECT_EQ(part.p_values[0], whole.p_values[100]);
}

TEST(CrossFitRegressor, KeepsAGroupInOneFold) {
  constexpr Index kRows = 90;
  constexpr Index kGroups = 15;
  Dataset data{fixtures::numbers(kRows), fixtures::target(kRows), {}, {}};
  std::vector<Index> positions(kRows);
  std::iota(positions.begin(), positions.end(), 0);
  for (const Index row : positions) data.groups.push_back(row % kGroups);
  RegressorOptions options;
  options.effort = Effort::kFast;
  const std::vector<Index> folds =
      CrossFitRegressor::fit(data, positions, options).folds(data.table, data.target, positions);
  for (const Index row : positions) EXPECT_EQ(folds[row], folds[row % kGroups]);
}

}  // namespace
}  // namespace askance
