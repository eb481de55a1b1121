#pragma once

#include "models/detector/recipe.h"
#include "validation/score_map.h"

namespace askance {

// Makes one score of the views' scores. Each becomes evidence, minus the logarithm of its p-value
// among held-out rows. A verdict is a weighted sum of evidence, and the score is the soft maximum
// of the verdicts: a sum finds what many views doubt a little, but dilutes one gross cell.
class Pooling {
 public:
  Pooling() = default;
  // `held_out` is (kViewScores, n).
  Pooling(In<float> held_out, const DetectorRecipe& recipe);

  void pool(double* out, In<float> scores) const;

  void serialize(const Node& node);

 private:
  std::vector<ScoreMap> scales_;
  std::vector<Verdict> verdicts_;
};

}  // namespace askance
