#include "trees/boosting.h"

#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kRows = 3000;

std::vector<Index> range(Index first, Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

// Feature 0 is sometimes missing, feature 1 is a category, and the last two are noise. Rows from
// 2,500 on are never shown to a fit.
class Boosting : public testing::Test {
 protected:
  Boosting() {
    fill_normal(features_.view(), Random(1));
    for (Index i = 0; i < kRows; ++i) {
      if (i % 7 == 0) features_[0][i] = NAN;
      features_[1][i] = static_cast<float>(random_.below(9));
    }
  }

  float signal(Index i) const {
    const float x = features_[0][i];
    return (std::isnan(x) ? 2 : std::sin(2 * x)) - (features_[1][i] == 4 ? 2.F : 0.F);
  }

  Matrix<float> fitted(BoostingData data, const std::function<double(Index)>& target) {
    std::vector<float> targets(kRows);
    for (Index i = 0; i < kRows; ++i) targets[i] = static_cast<float>(target(i));
    const Index category = 1;
    data.features = features_;
    data.targets = targets;
    data.categories = {&category, 1};
    booster_ = Booster(data, range(0, 2000), range(2000, 500), recipe_, Random(2), pool_);
    Matrix<float> scores(booster_.outputs(), kRows);
    booster_.predict(scores, features_);
    return scores;
  }

  static double mean_error(const std::function<double(Index)>& error) {
    double sum = 0;
    for (const Index i : range(2500, 500)) sum += std::abs(error(i));
    return sum / 500;
  }

  Matrix<float> features_{4, kRows};
  Random random_{3};
  ThreadPool pool_;
  BoostingRecipe recipe_ = BoostingRecipe::for_rows(2000);
  Booster booster_;
};

TEST_F(Boosting, LearnsNumbersMissingCellsAndLevels) {
  const auto scores = fitted({}, [&](Index i) { return 100 + signal(i) + 0.3 * random_.normal(); });
  EXPECT_LT(mean_error([&](Index i) { return scores[0][i] - 100 - signal(i); }), 0.08);
}

TEST_F(Boosting, LearnsThemWithObliviousTreesToo) {
  recipe_.oblivious = true;
  const auto scores = fitted({}, [&](Index i) { return signal(i) + 0.3 * random_.normal(); });
  EXPECT_LT(mean_error([&](Index i) { return scores[0][i] - signal(i); }), 0.08);
}

TEST_F(Boosting, StopsEarlyOnNoise) {
  const auto scores = fitted({}, [&](Index) { return random_.normal(); });
  EXPECT_LT(booster_.trees(), BoostingRecipe().patience);
  EXPECT_LT(mean_error([&](Index i) { return scores[0][i]; }), 0.08);
}

TEST_F(Boosting, LearnsWhatTheStartLeaves) {
  const auto scores =
      fitted({.start = features_.row(3)}, [&](Index i) { return signal(i) + features_[3][i]; });
  EXPECT_LT(mean_error([&](Index i) { return scores[0][i] - signal(i); }), 0.03);
}

TEST_F(Boosting, WeighsRows) {
  std::vector<float> weights(kRows);
  for (Index i = 0; i < kRows; ++i) weights[i] = i % 2 == 0 ? 1e6F : 3e6F;
  const auto scores = fitted({.weights = weights}, [&](Index i) { return signal(i) + i % 2; });
  EXPECT_LT(mean_error([&](Index i) { return scores[0][i] - signal(i) - 0.75; }), 0.1);
}

TEST_F(Boosting, LearnsTheChancesOfClasses) {
  for (const Index classes : {2, 3, 7}) {
    // The last class has the signal's log-odds against each other one.
    const auto chance = [&](Index i) { return 1 / (1 + (classes - 1) * std::exp(-signal(i))); };
    const auto scores = fitted({.classes = classes}, [&](Index i) {
      return random_.uniform() < chance(i) ? classes - 1 : random_.below(classes - 1);
    });
    if (classes == 2) Apply<float>{scores, scores, Function::kSigmoid}.run();
    if (classes > 2) SoftmaxColumns<float>{scores}.run();
    EXPECT_LT(mean_error([&](Index i) { return scores[scores.rows - 1][i] - chance(i); }), 0.06);
  }
}

TEST_F(Boosting, IsNotLedAwayByGrossErrorsWithHubersLoss) {
  const auto error_with = [&](float reach) {
    recipe_.huber_reach = reach;
    const auto scores = fitted(
        {}, [&](Index i) { return signal(i) + (i % 50 == 0 ? 20 : 0.3) * Random(i).normal(); });
    return mean_error([&](Index i) { return scores[0][i] - signal(i); });
  };
  EXPECT_LT(error_with(2), error_with(0) / 2);
}

TEST_F(Boosting, TablesGiveTheLeavesOfTheirTrees) {
  // The second question is asked on both sides, and the third on one.
  const Cut first{0, 1, 100}, second{2, 200, 120}, third{1, 7, 0};
  const Tree tree{.nodes = {{first, 1},
                            {second, 3},
                            {second, 5},
                            {{}, 3},
                            {third, 7},
                            {{}, 5},
                            {{}, 6},
                            {{}, 7},
                            {{}, 8}},
                  .depth = 3,
                  .values = {0, 1, 2, 3, 4, 5, 6, 7, 8}};
  const Matrix<uint8_t> bins(3, 200);
  for (Index f = 0; f < 3; ++f) {
    for (uint8_t& bin : bins.span(f)) bin = static_cast<uint8_t>(random_.below(f == 1 ? 9 : 256));
  }
  uint32_t leaves[200];
  tree.find_leaves(leaves, bins);
  const DecisionTables tables = DecisionTables::of(std::vector{tree, tree}, 1).value();
  float sums[200] = {};
  tables.add_leaves(sums, bins);
  for (Index i = 0; i < 200; ++i) {
    tables.add_leaves(sums + i, bins.col_range(i, 1));
    EXPECT_EQ(sums[i], 4 * leaves[i]);
  }
}

TEST_F(Boosting, PredictsTheSameAfterLoadingAndRowByRow) {
  const auto scores = fitted({.classes = 3}, [&](Index i) { return signal(i) > 0 ? 2 : i % 2; });
  Archive archive;
  booster_.serialize(archive.writer(), 4);
  Archive stored = Archive::from_bytes(archive.to_bytes());
  Booster loaded;
  loaded.serialize(stored.reader(), 4);
  const Matrix<float> alone(3, 1);
  for (Index i = 0; i < kRows; i += 97) {
    loaded.predict(alone, features_.col_range(i, 1));
    for (Index k = 0; k < 3; ++k) EXPECT_EQ(alone[k][0], scores[k][i]);
  }
  EXPECT_THROW(Booster().serialize(stored.reader(), 3), InputError);
}

}  // namespace
}  // namespace askance
