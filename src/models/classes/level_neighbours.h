#pragma once

#include "models/inputs/inputs.h"
#include "table/feature_map.h"
#include "trees/binning.h"

namespace askance {

// The labels of the nearest training rows that have the same level of a category.
//
// What is ordinary for one product is a fraud for another, and a category of hundreds of levels has
// too few rows of each for trees or embeddings to learn that. So for each such column a row gets
// the classes' shares among its nearest neighbours in its own level, and the distance to the
// nearest. Distances add up the differences in the ranks of the numbers.
class LevelNeighbours {
 public:
  LevelNeighbours() = default;
  // Keeps the first of `rows`, which are in random order.
  LevelNeighbours(const Examples& examples, std::span<const FeatureInfo> info,
                  std::span<const Index> rows);

  // How many features `extend` adds.
  Index width() const { return std::ssize(columns_) * (encodings_ + 1); }
  // The inputs' features and then the new ones, in scratch memory. Those are NaN for a row without
  // neighbours. Training rows come with their `keys`, and never meet a row of the same key.
  View<float> extend(const Inputs<float>& inputs, std::span<const uint64_t> keys = {}) const;

  // How many rows' labels and ranks it keeps, at the most.
  Index stored_rows() const;

  void serialize(const Node& node, const InputShape& shape);

 private:
  // The kept rows of one category, level after level.
  struct LevelRows {
    Index slot = 0;
    std::vector<Index> ends;  // of each level
    std::vector<float> labels;
    std::vector<float> ranks;    // (rows, numbers)
    std::vector<uint64_t> keys;  // not saved
  };

  // (n, numbers), in scratch memory.
  View<float> ranks_of(In<float> features) const;
  void describe(View<float> out, const LevelRows& column, Index level, const float* ranks,
                const uint64_t* key) const;

  Index encodings_ = 0;
  std::vector<Index> numbers_;  // among the features
  std::vector<Binning> binnings_;
  std::vector<LevelRows> columns_;
};

}  // namespace askance
