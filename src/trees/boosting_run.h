#pragma once

#include "trees/boosting.h"
#include "trees/boosting_loss.h"
#include "trees/histogram_cuts.h"

namespace askance {

// A booster while it grows. It keeps its own binned copy of the rows, the training rows first.
class BoostingRun {
 public:
  BoostingRun(const BoostingData& data, std::span<const Index> training,
              std::span<const Index> stopping, const BoostingRecipe& recipe, Random random);

  // Grows the runs side by side, and stops them all where the sum of their stopping rows' losses is
  // least. Over the folds of a cross-validation that is far steadier than each fold's own choice,
  // and the held-out rows' losses hardly flatter the result. The runs share one recipe.
  static std::vector<Booster> finish(std::span<BoostingRun* const> runs, ThreadPool& pool);

 private:
  void add_tree();
  void record_loss();
  std::pair<std::span<int32_t>, std::span<int32_t>> draw_rows(Random random) const;
  std::vector<HistogramFeature> draw_features(Random random) const;

  BoostingRecipe recipe_;
  Random random_;
  float ridge_;
  std::vector<Index> rows_;
  BoostingLoss loss_;
  Matrix<uint8_t> bins_;
  Matrix<float> scores_;
  std::vector<Gradient> gradients_;         // of the training rows
  std::vector<HistogramFeature> features_;  // those that vary
  std::vector<double> stopping_losses_;     // after no tree, one tree and so on
  Booster booster_;
};

}  // namespace askance
