#pragma once

#include <vector>

#include "train/row_store.h"

// What the models of a target see of a row. Nothing here depends on whether that target is a number
// or a class.
namespace askance {

class Node;

// A tile of rows.
template <class T>
struct Inputs {
  View<T> features;  // (features, n), scaled, with nothing missing
  View<T> tokens;    // (slots, n): a level's or a word's position in its column, or -1

  Index cols() const { return features.cols; }
  Inputs col_range(Index first, Index count) const {
    return {features.col_range(first, count), tokens.col_range(first, count)};
  }
};

// The levels of a category, or the words of a text. Positions go by frequency, the commonest first.
struct TokenColumn {
  Index first_slot = 0;
  Index slots = 1;
  Index size = 0;
  // So many of the first are common enough to learn an embedding.
  Index embedded = 0;
  // Where its target encodings lie among the features.
  Index first_encoding = 0;
  // The other features that tell its levels apart. Words have none.
  Index first_feature = 0;
  Index width = 0;
};

struct InputShape {
  // A number is encoded by its mean and by that of its residuals, and classes by the share of each
  // of the first few.
  Index encodings() const;

  // Makes row i look as if its level of the column had never been seen.
  template <class T>
  void hide_level(const Inputs<T>& inputs, const TokenColumn& column, Index i) const {
    inputs.tokens[column.first_slot][i] = -1;
    for (Index f = column.first_feature; f < column.first_feature + column.width; ++f)
      inputs.features[f][i] = static_cast<T>(unseen[f]);
    for (Index e = 0; e < encodings(); ++e) inputs.features[column.first_encoding + e][i] = 0;
  }

  // A stored row is (features, target, weight, tokens).
  Index target() const { return features; }
  Index weight() const { return features + 1; }
  Index width() const { return features + 2 + slots; }
  template <class T>
  Inputs<T> inputs_of(View<T> gathered) const {
    return {gathered.top(features), gathered.row_range(features + 2, slots)};
  }

  // For a job that is sent to another process. A model derives its shape from its columns.
  void serialize(const Node& node);

  Index features = 0;
  Index slots = 0;
  // Zero if the target is a number. Otherwise the target is the position of a class.
  Index classes = 0;
  std::vector<TokenColumn> columns;
  // Each feature's value for an unseen level.
  std::vector<double> unseen;
  // The features that place a time in the training range. Later times count as its end.
  std::vector<Index> positions;
};

// The training rows. Their target encodings are zero, since each fold learns its own.
struct Examples {
  InputShape shape;
  RowStore<float> rows;  // the weights have a mean of one
  // Rows with the same key never validate or encode each other.
  std::vector<uint64_t> keys;

  void serialize(const Node& node);
};

}  // namespace askance
