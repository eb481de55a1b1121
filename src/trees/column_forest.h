#pragma once

#include "compute/random.h"
#include "trees/grower.h"

namespace askance {

// A column as the column models see it. Its cells are floats, with NaN for a missing one.
struct ColumnRole {
  // Of a category, whose cells are positions of levels, the most frequent first. Zero for a number,
  // which should be on a scale where its errors are about even (see NormalisingScale).
  Index levels = 0;
  // Columns that were made from the same one do not predict each other.
  Index source = 0;
  // Otherwise it only helps to predict the others.
  bool predicted = true;
};

struct ForestRecipe {
  Index trees = 8;
  // Each tree draws its own rows. More would make scoring slower and the model larger.
  Index max_rows = 4096;
  Index max_depth = 12;
  Index min_leaf_rows = 3;
  Index min_tries = 6;
  Index max_tries = 48;
};

// What the rest of a row says about one cell, for each row of a tile, (1, n) each.
struct Expectation {
  // A number's prediction, or the position of the likeliest level.
  View<float> value;
  // How far the training cells of such rows lie from the prediction: a number's mean absolute
  // deviation, or the share of other levels.
  View<float> spread;
  // How far the row's own cell lies from those training cells, in the same terms. NaN if it is
  // missing.
  View<float> error;
};

// A forest of extremely randomised trees that predicts one column from the others. A category of
// many levels enters as the mean of the column in its level, from earlier rows only (the ordered
// target statistics of Prokhorenkova et al., 2018).
class ColumnForest {
 public:
  static constexpr Index kMaxEncodings = 16;

  ColumnForest() = default;
  // `cells` and `bins` are (columns, n), in random order.
  ColumnForest(Index target, In<float> cells, In<uint8_t> bins, std::span<const ColumnRole> roles,
               const ForestRecipe& recipe, Random random);

  // False if the other columns say nothing about this one. It then has one leaf.
  bool informed() const { return trees_.size() > 1; }
  // The column that most trees cut on first, or -1.
  Index main_predictor(Index columns) const;
  // In scratch memory. The last kMaxEncodings rows of `bins` are overwritten.
  Expectation predict(Index target, In<float> cells, View<uint8_t> bins) const;

  void serialize(const Node& node, Index columns);

 private:
  struct Encoding {
    Index column = 0;
    std::vector<float> bins;  // of each level
  };

  void fill_leaves(GrownTree& grown, std::span<const float> cells) const;
  void predict_number(const Expectation& out, const float* cells, In<uint32_t> leaves) const;
  void predict_level(const Expectation& out, const float* cells, In<uint32_t> leaves) const;

  std::vector<Encoding> encodings_;
  std::vector<Tree> trees_;    // a leaf's values are its centre and its spread
  std::vector<float> shares_;  // of each level, if the column is a category
};

}  // namespace askance
