#pragma once

#include <cmath>

#include "validation/calibrator.h"

namespace askance {

// A strictly rising map of scores, linear between a few knots.
class ScoreMap {
 public:
  // The identity.
  ScoreMap() = default;
  // To minus the logarithm of the p-value, so that scores of different kinds can be added (Fisher's
  // method). Ranks are trusted down to `min_share`. Beyond that the map goes on, and flattens as
  // log(1 + curvature x) / curvature, so that one wild score does not decide a sum. Between knots
  // it rises by at most `max_slope`.
  static ScoreMap to_surprisal(const Calibrator& held_out, double min_share, double curvature,
                               double max_slope = INFINITY);
  // Quantile mapping: lowers scores like `from` until they are distributed no higher than `to`.
  static ScoreMap lowering(const Calibrator& from, const Calibrator& to);

  double operator()(double score) const;

  void serialize(const Node& node);

 private:
  void add_knot(double from, double to);

  std::vector<double> from_ = {0};
  std::vector<double> to_ = {0};
  double slope_ = 1;  // outside the knots
  double curvature_ = 0;
};

}  // namespace askance
