#include "models/members/exact_member.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "specimens/objectives.h"

namespace askance {
namespace {

using namespace specimens;

TEST(ExactMember, LeavingOneOutEqualsRefittingWithoutIt) {
  constexpr Index kRows = 55;
  const ScratchScope scope;
  Team team({.threads = 1});
  const SmallFold<float> fold(kRows);
  const View<float> rows = fold.sample(kRows).top(kFeatures + 1);
  ExactMember member(Bins<double>(widened<float>(rows.top(kFeatures)), 4), fold, 10, kRows, {},
                     team);
  member.fit_shape(std::vector{-1.0, 0.2, 1.5});
  member.condition(rows, team);
  const Prediction quick = Prediction::in_scratch(member.components(), kRows);
  member.apply_shape(member.leave_one_out(), quick.mixture);

  for (const Index absent : {0, 20, 54}) {
    std::vector<Index> others = fold.training;
    std::erase(others, absent);
    member.condition(fold.store.gather(others).top(kFeatures + 1), team);
    const Prediction slow = Prediction::in_scratch(member.components(), 1);
    member.predict(rows.top(kFeatures).col_range(absent, 1), slow);
    EXPECT_NEAR(moments(quick.mixture)[0][absent], moments(slow.mixture)[0][0], 1e-6);
    EXPECT_NEAR(moments(quick.mixture)[1][absent], moments(slow.mixture)[1][0], 1e-6);
  }
}

}  // namespace
}  // namespace askance
