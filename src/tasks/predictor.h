#pragma once

#include "askance/distribution.h"
#include "models/relation.h"
#include "models/target_space.h"
#include "table/worded_table.h"
#include "tasks/fitted.h"

namespace askance {

// A fitted model whose prediction for a row is a mixture of Gaussians.
struct FittedPredictor : Fitted {
  virtual Index components() const = 0;
  // The cells are those of a `WordedTable`.
  virtual void predict(In<double> cells, const Prediction& out) const = 0;
  virtual void relate(Relation* out, In<double> cells) const {
    std::fill_n(out, cells.cols, Relation::kAlike);
  }
  // The size that an interval needs to hold `coverage` of real targets. See models/intervals.h.
  virtual double interval_size(double coverage, Relation /*relation*/) const { return coverage; }

  TargetSpace space() const { return {scale, support}; }

  // Calls task(cells, first) on each tile of a table, as a whole call into the library.
  template <class Task>
  void for_worded_tiles(const Table& rows, const Runtime& runtime, Index tile,
                        const Task& task) const {
    ThreadPool pool(runtime);
    pool.expect(static_cast<double>(rows.rows()));
    const WordedTable table(map.schema(), rows);
    pool.for_ranges(table.rows(), tile, [&](Index first, Index count) {
      task(table.cells(first, count), first);
      pool.advance(static_cast<double>(count));
    });
  }

  // Long tiles suit the encoder, which sorts rows by cell. Short ones share few rows among threads.
  Index tile_rows(Index rows) const {
    return std::max<Index>(32, std::min((Index{1} << 15) / components(), rows / 8) / 32 * 32);
  }

  // Sets up the target's scale and the feature map.
  LabelledRows label(const Table& table, std::span<const double> y, const ModelOptions& options,
                     bool may_warp, ThreadPool& pool);
  void serialize_target(const Node& node);

  TargetScale scale;
  Support support;
  Index rows_without_target = 0;
};

// What a public `Distribution` holds: either its rows' predictions or their cells.
struct PredictiveRows {
  PredictiveRows(std::shared_ptr<const FittedPredictor> model, Index rows, bool keeps_cells);

  // Calls task(prediction, first) on each tile.
  template <class Task>
  void for_each(const Runtime& runtime, const Task& task) const {
    ThreadPool pool(runtime);
    pool.expect(static_cast<double>(rows));
    pool.for_ranges(rows, model->tile_rows(rows), [&](Index first, Index count) {
      const Prediction prediction = keeps_cells ? Prediction::in_scratch(model->components(), count)
                                                : Prediction::over(kept.col_range(first, count));
      if (keeps_cells) model->predict(kept.col_range(first, count), prediction);
      task(prediction, first);
      pool.advance(static_cast<double>(count));
    });
  }

  std::shared_ptr<const FittedPredictor> model;
  Index rows;
  bool keeps_cells;
  Matrix<double> kept;         // a column for each row
  std::vector<uint64_t> keys;  // a hash of each row's cells
  std::vector<Relation> relations;
};

}  // namespace askance
