#pragma once

#include <vector>

#include "compute/mixture_rows.h"

namespace askance {

class Node;

// Turns a GP's outputs into a mixture: five free Gaussians, and a spike on each value that many
// targets share exactly, such as zero. The outputs are the logits of all of them, then the
// Gaussians' means, then their raw deviations. Where the outputs are zero, far from the data, the
// mixture is broad.
template <class T>
class MixtureHead {
 public:
  struct Trace {
    Mixture<T> mixture;
    View<T> deviations;
    View<T> slopes;
  };

  MixtureHead() = default;
  explicit MixtureHead(std::span<const T> targets);

  Index components() const { return offsets_.cols; }
  Index outputs() const { return components() + 2 * kFree; }

  // `extra_variance` is one row, added to each free Gaussian.
  Trace forward(In<T> outputs, In<T> extra_variance) const;
  // Returns the adjoint of the outputs, and sets that of the extra variance.
  View<T> backward(const Trace& trace, const Mixture<T>& adjoint, View<T> d_extra_variance) const;

  void serialize(const Node& node);

 private:
  static constexpr Index kFree = 5;

  Matrix<T> offsets_;  // of the logits, and of the means
};

}  // namespace askance
