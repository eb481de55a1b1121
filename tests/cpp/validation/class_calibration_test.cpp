#include "validation/class_calibration.h"

#include <gtest/gtest.h>

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr Index kRows = 8000;
const std::vector<double> kShares(3, 1.0 / 3);

// The first model's logits are half of the true ones, and the second's say nothing.
HeldOutLogits held_out_with(double noise) {
  const ScratchScope scope;
  HeldOutLogits out{
      {Matrix<float>(3, kRows), Matrix<float>(3, kRows)}, {}, std::vector(kRows, 1.0)};
  fill_normal(out.logits[0].view(), Random(1), 2);
  fill_normal(out.logits[1].view(), Random(2), 2);
  const View<double> chances = widened<float>(out.logits[0]);
  rescale(chances, 2);
  SoftmaxColumns<double>{chances}.run();
  Random random(3);
  for (Index i = 0; i < kRows; ++i) {
    const double draw = random.uniform();
    const Index label = draw < chances[0][i] ? 0 : draw < chances[0][i] + chances[1][i] ? 1 : 2;
    out.labels.push_back(random.uniform() < noise ? random.below(3) : label);
  }
  return out;
}

TEST(ClassCalibration, RecoversTheWeightsAndTheNoiseThatMadeTheLabels) {
  for (const double noise : {0.0, 0.1}) {
    const ClassCalibration calibration(held_out_with(noise), kShares);
    EXPECT_NEAR(calibration.weight(0), 2, 0.15);
    EXPECT_NEAR(calibration.weight(1), 0, 0.03);
    EXPECT_NEAR(calibration.noise(), noise, 0.15 * noise + 1e-4);
  }
}

TEST(ClassCalibration, GivesNoWeightBelowZero) {
  HeldOutLogits held_out = held_out_with(0);
  add<float>(held_out.logits[0], held_out.logits[1], 0.5F);
  EXPECT_EQ(ClassCalibration(held_out, kShares).weight(1), 0);
}

}  // namespace
}  // namespace askance
