#pragma once

#include <memory>

#include "models/inputs/inputs.h"
#include "validation/splits.h"

namespace askance {

// What one copy of a model trains on.
template <class T>
struct Fold {
  Index features() const { return shape.features; }

  // The first training rows, (shape.width(), at most `most`), in scratch memory.
  View<T> sample(Index most) const {
    return rows->gather(std::span(training).first(std::min<size_t>(most, training.size())));
  }
  // The training rows at these positions.
  View<T> gather(std::span<const Index> positions) const {
    const std::span<Index> picks = scratch_records<Index>(positions.size());
    std::ranges::transform(positions, picks.begin(),
                           [&](Index position) { return training[position]; });
    return rows->gather(picks);
  }

  // Hides a share of the levels, so that a model learns what to make of one that it never saw.
  void hide_levels(const Inputs<T>& inputs, double share, Random random) const {
    for (const TokenColumn& column : shape.columns) {
      for (Index i = 0; i < inputs.cols() && column.width > 0; ++i) {
        if (random.uniform() < share) shape.hide_level(inputs, column, i);
      }
    }
  }

  InputShape shape;
  const RowStore<T>* rows = nullptr;
  std::shared_ptr<const RowStore<T>> own_rows;  // keeps `rows` alive, unless they are shared
  // In random order. Each comes once, and its weight is in its row.
  std::vector<Index> training;
  // These two repeat rows in proportion to their weights. The first stops training.
  std::vector<Index> validation;
  std::vector<Index> tested;
};

// A split, and the rows that judge what is trained on it. In plain cross-validation `tested` is
// empty, and the held-out rows both stop training and judge.
struct Trial {
  Split split;
  std::vector<Index> tested;
};

// Learns the target encodings inside the trial. A training row gets them from other training rows,
// by cross-fitting, and the rest from all training rows. The rest look as new rows would: a level
// that no training row has is unseen, and a later time is at the end of the range. The examples
// must outlive the fold.
Fold<float> make_fold(const Examples& examples, const Trial& trial, Random random);

// For a model that takes no weights: the same, with training rows repeated in proportion to theirs.
Fold<float> resampled(Fold<float> fold, Random random);

}  // namespace askance
