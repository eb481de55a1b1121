#include "models/members/exact_member.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "fixtures/objectives.h"

namespace askance {
namespace {

using namespace fixtures;

ExactMember trained(const Fold<float>& fold, ThreadPool& pool) {
  return {{.bins = 4, .steps = 30, .batch = 100}, {fold, *fold.rows, {}, {}, 1, {}}, pool};
}

TEST(ExactMember, AWeightOfTwoCountsAsTwoRows) {
  const ScratchScope scope;
  ThreadPool pool({.threads = 1});
  const SmallFold<float> fold(60);
  ExactMember member = trained(fold, pool);
  const Inputs<float> fresh = fold.shape.inputs_of(fold.sample(60).col_range(40, 20));
  const auto outline_after = [&](const std::vector<Index>& rows, float first_weight) {
    const View<float> gathered = fold.store.gather(rows);
    fill(gathered.row(fold.shape.weight()), 1);
    gathered[fold.shape.weight()][0] = first_weight;
    member.condition(gathered, false, pool);
    return member.outline(fresh);
  };
  std::vector<Index> rows = first_rows(40);
  const View<double> once = outline_after(rows, 1);
  const View<double> heavy = outline_after(rows, 2);
  rows.push_back(0);
  const View<double> twice = outline_after(rows, 1);
  add(once, heavy, -1);
  add(twice, heavy, -1);
  EXPECT_LT(dot<double>(twice, twice), 1e-6 * dot<double>(once, once));
}

TEST(ExactMember, PredictsInFloatAsInDouble) {
  const ScratchScope scope;
  ThreadPool pool({.threads = 1});
  const SmallFold<float> fold(300);
  const View<float> rows = fold.sample(300);
  ExactMember member = trained(fold, pool);
  const auto variances = [&](bool may_narrow) {
    member.condition(rows.left(250), may_narrow, pool);
    return member.outline(fold.shape.inputs_of(rows.col_range(250, 50)))
        .span(ExactMember::kVariance);
  };
  const std::span<double> wide = variances(false);
  const std::span<double> narrow = variances(true);
  EXPECT_FALSE(std::ranges::equal(narrow, wide));
  for (size_t i = 0; i < wide.size(); ++i) EXPECT_NEAR(narrow[i] / wide[i], 1, 1e-3);
}

}  // namespace
}  // namespace askance
