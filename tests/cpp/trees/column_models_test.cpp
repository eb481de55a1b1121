#include "trees/column_models.h"

#include <gtest/gtest.h>

#include <numeric>

#include "compute/scratch.h"
#include "store/archive.h"
#include "table/normalising_scale.h"
#include "trees/random_cuts.h"

namespace askance {
namespace {

enum : Index { kX, kCurve, kNoise, kCity, kState, kRent, kColumns };
const ColumnRole kRoles[] = {{0, 0}, {0, 1}, {0, 2}, {60, 3}, {4, 4}, {0, 5}};

Matrix<float> draw(Index rows, uint64_t seed) {
  Random random(seed);
  Matrix<float> cells(kColumns, rows);
  for (Index i = 0; i < rows; ++i) {
    const double x = random.normal();
    const Index city = random.below(60);
    const double row[] = {x,
                          std::sin(2 * x) + 0.05 * random.normal(),
                          random.normal(),
                          static_cast<double>(city),
                          static_cast<double>(city % 4),
                          Random(city).normal() + 0.05 * random.normal()};
    for (Index c = 0; c < kColumns; ++c) cells[c][i] = static_cast<float>(row[c]);
  }
  return cells;
}

TEST(Binning, KeepsOrderAndGivesFewValuesABinEach) {
  const Matrix<float> cells = draw(3000, 0);
  for (const Index column : {kX, kCity}) {
    std::vector<float> sorted(cells[column], cells[column] + cells.cols);
    std::ranges::sort(sorted);
    sorted.insert(sorted.begin(), NAN);
    std::vector<uint8_t> bins(sorted.size());
    Binning(cells.span(column)).apply(bins.data(), sorted);
    EXPECT_TRUE(std::ranges::is_sorted(bins));
    EXPECT_EQ(std::ranges::count(bins, 0), 1);
    EXPECT_EQ(bins.back(), column == kX ? 255 : 60);
  }
}

TEST(Tree, SendsEachRowToTheLeafThatItWasGrownInto) {
  const Matrix<float> cells = draw(500, 0);
  const Matrix<uint8_t> bins(kColumns, cells.cols);
  std::vector<BinnedFeature> features;
  for (uint16_t c = 0; c < kColumns; ++c) {
    (kRoles[c].levels > 0 ? Binning() : Binning(cells.span(c))).apply(bins[c], cells.span(c));
    features.push_back({c, kRoles[c].levels == 0, bins[c]});
  }
  std::vector<Gradient> gradients;
  for (Index i = 0; i < cells.cols; ++i)
    gradients.push_back({{cells[kCurve][i] + cells[kState][i]}, 1});
  std::vector<int32_t> rows(cells.cols);
  std::iota(rows.begin(), rows.end(), 0);
  RandomCuts cuts(features, gradients, {2, 4, 8}, Random());
  const GrownTree grown = grow_tree(cuts, rows, 9, 40);
  EXPECT_EQ(grown.tree.nodes.size(), 79U);
  std::vector<uint32_t> leaves(rows.size());
  grown.tree.find_leaves(leaves.data(), bins);
  for (int32_t row = 0; row < cells.cols; ++row) {
    ASSERT_TRUE(grown.tree.is_leaf(leaves[row]));
    ASSERT_EQ(std::ranges::count(grown.rows[leaves[row]], row), 1);
  }
}

TEST(ColumnModels, PredictWhatTheOtherColumnsDetermineAfterSaving) {
  const ScratchScope scope;
  ThreadPool pool;
  ColumnModels fitted(draw(3000, 0), kRoles, {}, Random(), pool);
  Archive archive;
  fitted.serialize(archive.writer(), kColumns);
  ColumnModels models;
  models.serialize(Archive::from_bytes(archive.to_bytes()).reader(), kColumns);

  const Matrix<float> fresh = draw(500, 1);
  const View<uint8_t> bins = models.bin(fresh);
  for (const auto& [column, tolerance] : {std::pair{kCurve, 0.1}, {kRent, 0.1}, {kState, 0.01}}) {
    const Expectation expected = models.predict(column, fresh, bins);
    double miss = 0;
    for (Index i = 0; i < fresh.cols; ++i)
      miss += std::abs(expected.value[0][i] - fresh[column][i]);
    EXPECT_LT(miss / 500, tolerance) << column;
  }
  EXPECT_FALSE(models.informed(kNoise));
}

TEST(NormalisingScale, StraightensAmountsAndIgnoresAWildCell) {
  const ScratchScope scope;
  Random random(3);
  std::vector<double> logs(2000);
  for (double& value : logs) value = random.normal();
  for (const bool skewed : {false, true}) {
    std::vector<double> cells;
    for (const double value : logs) cells.push_back(skewed ? std::exp(5 + value) : 5 + value);
    cells[0] = 9.97e36;
    const NormalisingScale scale(cells);
    const View<float> scaled = scratch<float>(1, std::ssize(cells));
    scale.apply(scaled, cells.data());
    for (Index i = 1; i < scaled.cols; ++i) {
      ASSERT_NEAR(scaled[0][i], logs[i], 0.25);
      ASSERT_NEAR(scale.restore(scaled[0][i]), cells[i], 1e-4 * std::abs(cells[i]));
    }
  }
}

}  // namespace
}  // namespace askance
