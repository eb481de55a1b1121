#pragma once

#include "askance/classifier.h"
#include "models/attribution.h"
#include "models/classes/class_member.h"
#include "models/classes/level_neighbours.h"
#include "models/inputs/input_map.h"
#include "table/worded_table.h"
#include "tasks/fitted.h"
#include "validation/label_ranks.h"

namespace askance {

void serialize(const Node& node, ClassifierOptions& options);

// Inside it a class is known by its rank: the commonest is 0. Only so many get target encodings.
struct FittedClassifier : Fitted {
  static constexpr Index kMaxClasses = 2000;

  std::string kind() const override { return "Classifier"; }
  void serialize_options(const Node& node) override { askance::serialize(node, options); }
  void serialize(const Node& node, ThreadPool& pool) override;
  Index stored_rows() const override { return neighbours.stored_rows(); }

  // Returns the surprise of each row's own label.
  Scored fit(const Dataset& data, ThreadPool& pool);

  Index classes() const { return std::ssize(options.classes); }
  // Of a label that is not NaN. An unknown one comes after all the classes.
  Index rank_of(double label) const {
    return label < static_cast<double>(classes()) ? ranks[static_cast<size_t>(label)] : classes();
  }

  // (ranks, n), before the label noise, in scratch memory.
  View<double> clean_chances(In<double> cells) const;
  // Calls task(clean chances, first) on each tile of a table.
  template <class Task>
  void for_chances(const Table& table, ThreadPool& pool, const Task& task) const {
    const WordedTable worded(map.schema(), table);
    pool.expect(static_cast<double>(table.rows()));
    pool.for_ranges(table.rows(), 3 * kTileRows, [&](Index first, Index count) {
      task(clean_chances(worded.cells(first, count)), first);
      pool.advance(static_cast<double>(count));
    });
  }
  // The chance of one class, as a function to explain.
  Attributor::Predict chance_of(Index rank) const;
  // Sets one row of `out`. `clean` is that row's chances, (ranks, 1).
  void score_label(Scored& out, Index row, In<double> clean, double label) const;

  ClassifierOptions options;
  std::vector<Index> ranks;  // of each class
  InputMap inputs;
  LevelNeighbours neighbours;
  std::vector<ClassMember> members;
  ClassCalibration calibration;
  LabelRanks label_ranks;
  Attributor attributor;
  std::vector<double> importances;
  Index rows_without_target = 0;
};

// Refuses labels of another number than the rows, or that are neither NaN nor positions.
void check_labels(std::span<const double> labels, Index rows);

}  // namespace askance
