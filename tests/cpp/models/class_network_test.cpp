#include "models/classes/class_network.h"

#include <gtest/gtest.h>

#include "fixtures/objectives.h"
#include "train/executor.h"

namespace askance {
namespace {

using namespace fixtures;

// The networks are so small that every entry can be checked.
TEST(ClassNetwork, HasTheGradientOfItsObjective) {
  constexpr Index kRows = 140;
  SmallFold<double> fold(kRows);
  fold.add_tokens();
  fold.shape.classes = 3;
  for (Index i = 0; i < kRows; ++i) fold.store.values()[i][kFeatures] = static_cast<double>(i % 3);
  ThreadPool pool({.threads = 1});
  for (const Index layers : {0, 2}) {
    ClassNetwork<double> network({layers, 4, layers, 0.2}, fold.shape,
                                 ClassNetwork<double>::bins_of(fold));
    network.initialise(&fold, std::vector{0.2, 0.3, 0.5}, Random(1));
    shake(network.parameters(), Random(2), 0.3);
    Executor<double> executor(network, kRows);
    const auto value = [&] { return executor.evaluate(first_rows(kRows), Random(3), pool); };
    const double centre = value();
    const Matrix<double> gradient(executor.gradient().learned);
    for (Index i = 0; i < gradient.cols; ++i) {
      double& entry = network.parameters().learned()[0][i];
      entry += 1e-7;
      EXPECT_NEAR(gradient[0][i], (value() - centre) / 1e-7, 1e-5) << i;
      entry -= 1e-7;
    }
  }
}

}  // namespace
}  // namespace askance
