#include "models/members/exact_member.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/product.h"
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
    member.condition(gathered, pool);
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

// 700 rows to condition on, and 100 others to predict.
class ExactPosteriorTest : public testing::Test {
 protected:
  ExactPosteriorTest() {
    gp.initialise(&fold);
    shake(gp.parameters(), Random(2), 0.3);
    gp.prepare(pool);
  }

  View<double> predict(bool interpolates, In<double> u) {
    return ExactPosterior(gp, known, interpolates, pool).predict(u);
  }

  const ScratchScope scope;
  ThreadPool pool{{.threads = 1}};
  const SmallFold<float> fold{800};
  const View<double> rows = widened<float>(fold.sample(800));
  const View<double> known = rows.left(700);
  const View<double> fresh = rows.col_range(700, 100);
  ExactGp gp{Bins<double>(known.top(kFeatures), 4), kFeatures};
};

TEST_F(ExactPosteriorTest, AgreesWithTheTextbook) {
  const ExactGp::Inputs in = gp.inputs(known);
  const View<double> k = scratch<double>(700, 700);
  const View<double> inverse = scratch_like(k);
  const View<double> cross = scratch<double>(700, 100);
  gp.kernel(k, gp.turned(in), in);
  gp.kernel(cross, gp.turned(in), gp.inputs(fresh));
  gp.add_noise(k, known[kFeatures + 1]);
  ASSERT_TRUE(invert_cholesky(inverse, k));
  const View<double> a = scratch_like(cross);
  const View<double> b = scratch<double>(700, 1);
  multiply(a, lower(inverse), cross);
  multiply(b, lower(inverse), transposed(known.row(kFeatures)));
  const View<double> prior = gp.prior_variance(gp.inputs(fresh));
  const View<double> found = predict(false, fresh);
  for (Index i = 0; i < 100; ++i) {
    const View<double> own = a.col_range(i, 1);
    EXPECT_NEAR(found[0][i], dot<double>(own, b), 1e-8);
    EXPECT_NEAR(found[1][i], prior[0][i] - dot<double>(own, own), 1e-8);
  }
}

TEST_F(ExactPosteriorTest, InterpolatesTheVarianceClosely) {
  const View<double> exact = predict(false, fresh);
  const View<double> found = predict(true, fresh);
  double squares = 0;
  for (Index i = 0; i < 100; ++i) {
    EXPECT_EQ(found[0][i], exact[0][i]);
    squares += std::pow(std::log(found[1][i] / exact[1][i]) / 2, 2) / 100;
  }
  EXPECT_LT(std::sqrt(squares), 0.1);  // of the model's own deviation
}

TEST_F(ExactPosteriorTest, ReturnsToThePriorFarFromTheRows) {
  const View<double> far = scratch_filled<double>(kFeatures, 1, 100);
  EXPECT_NEAR(predict(true, far)[1][0] / predict(false, far)[1][0], 1, 0.1);
}

}  // namespace
}  // namespace askance
