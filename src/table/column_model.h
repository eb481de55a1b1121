#pragma once

#include "askance/table.h"
#include "compute/matrix.h"
#include "table/column_type.h"
#include "table/words.h"

namespace askance {

// How a category's levels become features.
enum class LevelCoding {
  kOneHot,
  kSigns,           // frequency, and a code of random signs, which are nearly equidistant
  kTargetEncoding,  // frequency, and the level's mean target
  kFrequency,       // for a model that learns about the levels themselves
};

// What was learned about one column, and how its cells become features: numbers that do not depend
// on the column's units, and between which distances mean something.
//
//   number, boolean  (x - median) / mean absolute deviation
//   constant         0, or 1 for any other value
//   time             its share of the training range, and a point on a circle for each cycle
//   few levels       one-hot, so that any two levels are at distance 1
//   many levels      see LevelCoding
//   text             its number of words
struct ColumnModel : ColumnType {
  double centre = 0;
  double scale = 1;
  double lowest = 0;
  double highest = 0;
  Index differing = 0;         // cells that are not `centre`
  std::vector<double> cycles;  // periods, in seconds
  // A whole turn of a cycle counts for as much as half of the training range.
  double cycle_radius = 0.25;
  // New rows are usually later than the training rows, and that alone is not strange. For this many
  // seconds, or the length of the training range if that is longer, a time counts as its end.
  double grace = 5 * 365.25 * 86400;
  LevelCoding coding = LevelCoding::kOneHot;
  Index signs = 32;
  Vocabulary vocabulary;
  std::vector<double> target_means;  // of each level
  // A training row must not see its own target: these leave out one fold of the rows each.
  std::vector<std::vector<double>> fold_means;

  bool is_constant() const { return !is_category() && differing == 0; }
  // Whether the features are a code that is scaled as a whole, and never warped.
  bool coded() const { return kind == ColumnKind::kTime || is_category() || is_constant(); }
  Index width() const;
  // The range of a feature in training.
  double span() const { return coded() ? 1 : (highest - lowest) / scale; }

  // Gives a category with many levels this coding. `target` is standardised, if the coding needs
  // it.
  void fit_coding(LevelCoding many, const Table& table, const Column& column,
                  std::span<const float> target);
  // Finds the vocabulary of a category with many levels, or of a column that was left out as free
  // text. If it has one, such a column is used after all.
  void fit_words(const Table& table, const Column& column);
  CellReader reader(const Column& column) const { return reader(column, format); }
  CellReader reader(const Column& column, const ColumnFormat& written) const;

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
