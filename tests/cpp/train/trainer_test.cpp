#include "train/trainer.h"

#include <gtest/gtest.h>

#include <set>

#include "fixtures/folder.h"
#include "train/checkpoint.h"

namespace askance {
namespace {

// -(x - 3)^2, which fails in a chosen way on chosen evaluations.
class Bowl : public Objective<double> {
 public:
  enum class Fault { kFactorisation, kValue, kGradient };

  explicit Bowl(
      Fault fault = Fault::kValue, std::function<bool(Index)> fails = [](Index) { return false; })
      : fault_(fault), fails_(std::move(fails)) {
    parameters_.allocate();
  }

  double x() const { return parameters_[x_][0][0]; }

  Parameters<double>& parameters() override { return parameters_; }
  Index rows() const override { return 1; }
  Index tile_rows() const override { return 1; }
  bool prepare(ThreadPool& /*pool*/) override {
    ++evaluations_;
    return !has(Fault::kFactorisation);
  }
  double accumulate(const Tile& /*tile*/, const Tensors<double>& gradient) const override {
    gradient[x_][0][0] += has(Fault::kGradient) ? INFINITY : -2 * (x() - 3);
    return has(Fault::kValue) ? NAN : -std::pow(x() - 3, 2);
  }
  double finish(ThreadPool& /*pool*/, const Tensors<double>& /*gradient*/) override { return 0; }

 private:
  bool has(Fault fault) const { return fault == fault_ && fails_(evaluations_); }

  Parameters<double> parameters_;
  Slot x_ = parameters_.add("x", 1, 1);
  Fault fault_;
  std::function<bool(Index)> fails_;
  Index evaluations_ = 0;
};

TrainingSummary run(Bowl& bowl, Index steps, std::function<double(Index)> rate,
                    std::function<bool(Index)> watch = {}) {
  ThreadPool pool;
  return train(
      bowl, {.steps = steps, .batch = 1, .rate = std::move(rate), .watch = std::move(watch)}, pool);
}

TEST(Trainer, TakesAdamsSteps) {
  double x = 0;
  double first = 0;
  double second = 0;
  for (int t = 1; t <= 30; ++t) {
    first = 0.9 * first + 0.1 * -2 * (x - 3);
    second = 0.999 * second + 0.001 * 4 * (x - 3) * (x - 3);
    x += 0.1 * first / (1 - std::pow(0.9, t)) /
         (std::sqrt(second / (1 - std::pow(0.999, t))) + 1e-8);
  }
  Bowl bowl;
  const TrainingSummary summary = run(bowl, 30, [](Index) { return 0.1; });
  EXPECT_NEAR(bowl.x(), x, 1e-12);
  EXPECT_EQ(summary.steps, 30);
  EXPECT_EQ(summary.objective.front(), -9);
}

// Evaluation 100 feeds the last step, and 101 only checks where that landed.
TEST(Trainer, RollsBackToTheLastSnapshotAndHalvesTheRate) {
  Bowl steady;
  const TrainingSummary wanted =
      run(steady, 100, [](Index step) { return step < 50 ? 0.02 : 0.01; });
  for (const auto fault :
       {Bowl::Fault::kFactorisation, Bowl::Fault::kValue, Bowl::Fault::kGradient}) {
    for (const Index when : {70, 100}) {
      Bowl bowl(fault, [&](Index evaluation) { return evaluation == when; });
      const TrainingSummary summary = run(bowl, 100, [](Index) { return 0.02; });
      EXPECT_EQ(summary.rollbacks, 1);
      EXPECT_EQ(summary.steps, 100);
      EXPECT_EQ(summary.objective, wanted.objective);
      EXPECT_EQ(bowl.x(), steady.x());
    }
  }
}

TEST(Trainer, GivesUpOnAFaultThatStays) {
  Bowl bowl(Bowl::Fault::kValue, [](Index evaluation) { return evaluation > 60; });
  EXPECT_THROW(run(bowl, 100, [](Index) { return 0.02; }), TrainingError);
}

TEST(Trainer, ResumesFromItsLastCheckpoint) {
  const fixtures::Folder folder;
  const auto resume = [&](Bowl& bowl, Index stop) {
    ThreadPool pool;
    Checkpoint checkpoint(folder.path / "checkpoint", 30, 1);
    Index taken = 0;
    train(bowl,
          {.steps = 100,
           .batch = 1,
           .rate = [](Index) { return 0.02; },
           .watch = [&](Index) { return ++taken < stop; },
           .checkpoint = &checkpoint},
          pool);
    return taken;
  };
  Bowl unbroken, broken, resumed;
  run(unbroken, 100, [](Index) { return 0.02; });
  EXPECT_EQ(resume(broken, 70), 70);
  EXPECT_EQ(resume(resumed, 1000), 40);
  EXPECT_EQ(resumed.x(), unbroken.x());
}

TEST(Trainer, StopsWhenItsWatchSaysSo) {
  Bowl bowl;
  EXPECT_EQ(run(
                bowl, 100, [](Index) { return 0.02; }, [](Index done) { return done < 7; })
                .steps,
            7);
}

TEST(Trainer, APassTakesNoRowTwiceAndTheNextHasANewOrder) {
  std::vector<Index> picks(10);
  std::set<Index> seen;
  for (const Index step : {2, 1, 0}) {
    pick_batch(picks, step, 33, Random(1));
    seen.insert(picks.begin(), picks.end());
  }
  EXPECT_EQ(seen.size(), 30U);
  EXPECT_LT(*seen.rbegin(), 33);
  const std::vector<Index> first = picks;
  pick_batch(picks, 3, 33, Random(1));
  EXPECT_NE(picks, first);
}

}  // namespace
}  // namespace askance
