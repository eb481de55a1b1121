#include "models/members/frozen_deep_kernel.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"
#include "fixtures/objectives.h"

namespace askance {
namespace {

using namespace fixtures;

TEST(FrozenDeepKernel, PredictsAsTheTrainedOneWhateverTheOtherRows) {
  const ScratchScope scope;
  ThreadPool pool({.threads = 1});
  SmallFold<float> fold(100);
  fold.add_tokens();
  for (Index i = 0; i < 100; ++i) fold.store.values()[i][0] = 1;  // a feature without bins
  const std::vector<double> gains = {1, 2, 0.5};
  const Inputs<float> inputs = fold.shape.inputs_of(fold.sample(100));
  inputs.features[1][0] = -9;  // beyond the bins
  inputs.features[2][1] = 9;
  for (const Index width : {0, 4}) {
    DeepKernelGp<float> gp({{.architecture = {.units = 24, .bin_width = width}}, fold, gains, {}});
    gp.initialise(&fold, gains, Random(1));
    const View<float> noise = scratch_like(gp.parameters().learned());
    fill_normal(noise, Random(2), 0.05);
    add(gp.parameters().learned(), noise);
    ASSERT_TRUE(gp.prepare(pool));
    const FrozenDeepKernel frozen(gp);
    const Mixture<float> expected = gp.forward(inputs).head.mixture;
    const Mixture<float> found = frozen.forward(inputs).head.mixture;
    for (Index i = 0; i < inputs.cols(); ++i) {
      const Mixture<float> alone = frozen.forward(inputs.col_range(i, 1)).head.mixture;
      for (Index c = 0; c < found.components(); ++c) {
        EXPECT_NEAR(found.weights[c][i], expected.weights[c][i], 1e-4);
        EXPECT_NEAR(found.means[c][i], expected.means[c][i], 1e-4);
        EXPECT_NEAR(found.variances[c][i], expected.variances[c][i], 1e-4);
        EXPECT_EQ(alone.means[c][0], found.means[c][i]);
      }
    }
  }
}

}  // namespace
}  // namespace askance
