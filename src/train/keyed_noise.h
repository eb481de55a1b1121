#pragma once

#include "compute/matrix.h"
#include "compute/random.h"

namespace askance {

// Standard normals, of which column c depends on `random` and keys[c % keys.size()] and on which
// copy of the keys it lies in. So a row draws the same numbers beside any other rows, and the Monte
// Carlo errors of different rows still average out.
template <class T>
void fill_keyed_normal(View<T> out, std::span<const uint64_t> keys, Random random) {
  const Index n = std::ssize(keys);
  for (Index c = 0; c < out.cols; ++c) {
    Random column = random.fork(static_cast<Index>(keys[c % n])).fork(c / n);
    for (Index r = 0; r < out.rows; ++r) out[r][c] = static_cast<T>(column.normal());
  }
}

}  // namespace askance
