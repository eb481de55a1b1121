#pragma once

#include <vector>

#include "compute/matrix.h"

namespace askance {

class Node;

// Quantile bins of each feature. A value is described by how far it is through each bin, so a
// linear function of these shares is a piecewise-linear function of the value, with room for sharp
// steps.
template <class T>
class Bins {
 public:
  Bins() = default;
  // `sample` is (features, n). Ties leave a feature fewer than `most` bins.
  Bins(In<T> sample, Index most);

  Index count(Index f) const { return counts_[f]; }
  Index most() const { return centres_.cols; }
  T width(Index f, Index bin) const { return edges_[f][bin + 1] - edges_[f][bin]; }
  // count(f) + 1 of them
  const T* edges(Index f) const { return edges_[f]; }
  // Writes feature f's centred shares into the first count(f) rows of `out`, and returns those.
  View<T> shares(View<T> out, Index f, const T* values) const;

  void serialize(const Node& node, Index features);

 private:
  std::vector<Index> counts_;
  Matrix<T> edges_;
  Matrix<T> centres_;
};

}  // namespace askance
