#pragma once

#include "compute/random.h"
#include "trees/grower.h"

namespace askance {

// The squared, Huber, logistic or softmax loss of a booster's scores, on its rows in the booster's
// order.
class BoostingLoss {
 public:
  // `classes` is zero for a number. `weights` should have a mean near one.
  BoostingLoss(Index classes, Matrix<float> targets, Matrix<float> weights, float huber_reach);

  // Two classes need one score: the log-odds of the second.
  static Index outputs(Index classes) { return classes > 2 ? classes : 1; }

  // The constant scores that best fit the first `rows` rows.
  std::vector<float> best_constant(Index rows) const;
  // Takes the slopes and curvatures at `scores`, (outputs, the first rows), and writes what they
  // ask of a tree's cuts.
  void differentiate(std::span<Gradient> gradients, In<float> scores, Random random);
  // The Newton step of each output, for a leaf that holds these rows.
  void step(std::span<float> values, std::span<const int32_t> rows, float ridge) const;
  // The weighted sum of the loss, or for Huber's of the absolute error, where `scores` begins at
  // row `first`.
  double total(In<float> scores, Index first) const;

 private:
  void differentiate_huber(std::span<Gradient> gradients, In<float> scores);
  void sketch(std::span<Gradient> gradients, Random random) const;

  Index classes_;
  float huber_reach_;
  Matrix<float> targets_;
  Matrix<float> weights_;
  Matrix<float> derivatives_;  // (rows, 2 outputs): a row's descents, and then its curvatures
};

}  // namespace askance
