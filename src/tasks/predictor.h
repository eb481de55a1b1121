#pragma once

#include "askance/distribution.h"
#include "models/prediction.h"
#include "table/target.h"
#include "tasks/fitted.h"

namespace askance {

// A fitted model whose prediction for a row is a mixture of Gaussians.
struct FittedPredictor : Fitted {
  virtual Index components() const = 0;
  virtual void predict(In<double> cells, const Prediction& out) const = 0;
  // The mass that an interval needs under the prediction to hold `coverage` of real targets.
  virtual double calibrated(double coverage) const { return coverage; }

  // Long tiles suit the encoder, which sorts rows by cell. Short ones share few rows among threads.
  Index tile_rows(Index rows) const {
    return std::max<Index>(32, std::min((Index{1} << 15) / components(), rows / 8) / 32 * 32);
  }

  // Sets up the target's scale and the feature map.
  LabelledRows label(const Table& table, std::span<const double> y, const ModelOptions& options,
                     bool may_warp, ThreadPool& pool);
  void serialize_target(const Node& node);

  TargetScale scale;
  Index rows_without_target = 0;
};

// What a public `Distribution` holds: either its rows' predictions or their cells.
struct PredictiveRows {
  // Calls task(prediction, first) on each tile.
  template <class Task>
  void for_each(const Runtime& runtime, const Task& task) const {
    ThreadPool pool(runtime);
    pool.expect(static_cast<double>(rows));
    pool.for_ranges(rows, model->tile_rows(rows), [&](Index first, Index count) {
      const Prediction prediction = predictions
                                        ? Prediction::over(predictions.col_range(first, count))
                                        : Prediction::in_scratch(model->components(), count);
      if (!predictions) model->predict(cells.col_range(first, count), prediction);
      task(prediction, first);
      pool.advance(static_cast<double>(count));
    });
  }

  std::shared_ptr<const FittedPredictor> model;
  Index rows = 0;
  Matrix<double> predictions;
  Matrix<double> cells;
  std::vector<uint64_t> keys;  // a hash of each row's cells
};

// Standardised targets, as one row in scratch memory.
View<double> standardised(const TargetScale& scale, std::span<const double> y);

}  // namespace askance
