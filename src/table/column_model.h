#pragma once

#include "askance/table.h"
#include "compute/matrix.h"
#include "table/column_type.h"

namespace askance {

// What was learned about one column, and how its cells become features: numbers that do not depend
// on the column's units, and between which distances mean something.
//
//   number, boolean  (x - median) / mean absolute deviation
//   constant         0, or 1 for any other value
//   time             its share of the training range, and a point on a circle for each cycle
//   few levels       one-hot, so that any two levels are at distance 1
//   many levels      how rare the level is, and a code of random signs (nearly equidistant) or,
//                    where there is a target, the level's effect on it
struct ColumnModel : ColumnType {
  static constexpr Index kMaxOneHotLevels = 32;
  static constexpr Index kEffectFolds = 5;

  double centre = 0;
  double scale = 1;
  double lowest = 0;
  double highest = 0;
  Index differing = 0;          // cells that are not `centre`
  std::vector<double> cycles;   // periods, in seconds
  std::vector<double> effects;  // of each level
  // A training row must not see its own target: these leave out one fold of the rows each.
  std::vector<std::vector<double>> fold_effects;

  bool is_constant() const { return !is_category() && differing == 0; }
  // Whether the features are a code that is scaled as a whole, and never warped.
  bool coded() const { return kind == ColumnKind::kTime || is_category() || is_constant(); }
  Index width() const;
  // The range of a feature in training.
  double span() const { return coded() ? 1 : (highest - lowest) / scale; }

  // Of a category with many levels. `target` is standardised.
  void fit_target_encoding(const Table& table, const Column& column, std::span<const float> target);

  // The first feature of a cell that is no category, and the cell that such a feature stands for.
  double standardise(double cell) const;
  double restore(double feature) const { return is_constant() ? centre : centre + scale * feature; }

  // The level that a mean of codes, (width, 1), is nearest to. Of many levels, the most frequent.
  double likeliest_level(In<float> features) const;

  // Fills `features` (width, n), with NaN for a gap. `own_first` is the position of the first cell
  // in the training table, or negative if the cells are new.
  template <class T>
  void encode(const double* cells, View<T> features, Index own_first) const;

  void serialize(const Node& node);
};

}  // namespace askance
