#pragma once

#include "models/detector/cell_view.h"
#include "models/detector/conditional_view.h"
#include "models/detector/encoder_view.h"
#include "models/detector/neighbour_view.h"

namespace askance {

// All the views of a row, fitted on the same training rows. Tiles of values are (variables, n).
struct Views {
  Views() = default;
  // Fits on the given columns of `values`, which are in random order. Only views that are `kept`
  // can explain.
  Views(const Variables& variables, In<float> values, std::span<const Index> rows,
        const DetectorRecipe& recipe, bool kept, Random random, ThreadPool& pool);

  // The encoder sorts rows by cluster and a forest is read once for a tile, so long ones are
  // fastest.
  Index tile_rows(Index rows) const;
  // Fills `scores`, (kViewScores, n). A view that is turned off gives zeros.
  void score(View<float> scores, const Variables& variables, In<float> values) const;
  Index stored_rows() const { return encoder.stored_rows() + neighbours.stored_rows(); }

  void serialize(const Node& node, const Variables& variables, ThreadPool& pool);

  EncoderView encoder;
  CellView cells;
  NeighbourView neighbours;
  ConditionalView conditional;
};

}  // namespace askance
