#include "models/members/exact_member.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "fixtures/objectives.h"

namespace askance {
namespace {

using namespace fixtures;

TEST(ExactMember, LeavingOneOutEqualsRefittingWithoutIt) {
  constexpr Index kRows = 55;
  const ScratchScope scope;
  ThreadPool pool({.threads = 1});
  const SmallFold<float> fold(kRows);
  const View<float> rows = fold.sample(kRows).top(kFeatures + 1);
  ExactMember member(Bins<double>(widened<float>(rows.top(kFeatures)), 4), fold, 10, kRows, {},
                     pool);
  member.fit_shape(std::vector{-1.0, 0.2, 1.5});
  member.condition(rows, pool);
  const Prediction quick = Prediction::in_scratch(member.components(), kRows);
  member.apply_shape(member.leave_one_out(), quick.mixture);

  for (const Index absent : {0, 20, 54}) {
    std::vector<Index> others = fold.training;
    std::erase(others, absent);
    member.condition(fold.store.gather(others).top(kFeatures + 1), pool);
    const Prediction slow = Prediction::in_scratch(member.components(), 1);
    member.predict(rows.top(kFeatures).col_range(absent, 1), slow);
    EXPECT_NEAR(moments(quick.mixture)[0][absent], moments(slow.mixture)[0][0], 1e-6);
    EXPECT_NEAR(moments(quick.mixture)[1][absent], moments(slow.mixture)[1][0], 1e-6);
  }
}

TEST(ExactMember, PredictsInFloatAsInDouble) {
  const ScratchScope scope;
  ThreadPool pool({.threads = 1});
  const SmallFold<float> fold(300);
  const View<float> rows = fold.sample(300).top(kFeatures + 1);
  ExactMember member(Bins<double>(widened<float>(rows.top(kFeatures)), 4), fold, 30, 100, {}, pool);
  member.fit_shape(std::vector{-1.0, 0.2, 1.5});
  const auto variances = [&] {
    const Prediction out = Prediction::in_scratch(member.components(), 50);
    member.predict(rows.top(kFeatures).col_range(250, 50), out);
    return moments(out.mixture).span(1);
  };
  member.condition(rows.left(250), pool);
  const std::span<double> wide = variances();
  member.keep_for_prediction(rows.left(250), pool);
  const std::span<double> narrow = variances();
  EXPECT_FALSE(std::ranges::equal(narrow, wide));
  for (size_t i = 0; i < wide.size(); ++i) EXPECT_NEAR(narrow[i] / wide[i], 1, 1e-3);
}

}  // namespace
}  // namespace askance
