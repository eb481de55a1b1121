#pragma once

#include "compute/product.h"
#include "compute/scratch.h"

namespace askance {

// Training rows, each contiguous, so that a random one costs few cache misses.
template <class T>
class RowStore {
 public:
  RowStore() = default;
  RowStore(Index rows, Index width) : values_(Matrix<T>::packed(rows, width)) {}

  Index rows() const { return values_.rows; }
  Index width() const { return values_.cols; }
  View<T> values() const { return values_; }

  // From a tile (width, count).
  void put(Index first, In<T> tile) { transpose(values_.row_range(first, tile.cols), tile); }

  // To a tile, in scratch memory.
  View<T> gather(std::span<const Index> picks) const {
    const View<T> tile = scratch<T>(width(), std::ssize(picks));
    const ScratchScope scope;
    const View<T> picked = scratch<T>(tile.cols, width());
    for (Index i = 0; i < tile.cols; ++i) copy(picked.row(i), values_.row(picks[i]));
    transpose(tile, picked);
    return tile;
  }

 private:
  Matrix<T> values_;
};

}  // namespace askance
