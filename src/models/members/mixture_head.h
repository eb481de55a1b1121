#pragma once

#include <vector>

#include "compute/mixture_rows.h"

namespace askance {

class Node;

// Turns a GP's outputs into a mixture: a few free Gaussians, and a spike on each of the
// target's point masses. The Gaussians share a centre and a scale,
//   mean_c = centre + scale place_c,    deviation_c = scale width_c,
// so one that has little weight, and therefore little gradient, stays near the others. The outputs
// are the logits, the widths, the scale, the places and the centre. Where they are all zero, far
// from the data, the mixture is as broad as the target.
template <class T>
class MixtureHead {
 public:
  struct Trace {
    Mixture<T> mixture;
    View<T> places;
    View<T> widths;  // and then the scale
    View<T> slopes;  // of those
    View<T> deviations;
  };

  MixtureHead() = default;
  // It starts as the distribution of `targets`.
  MixtureHead(std::span<const T> targets, std::span<const double> spikes, Index gaussians);

  Index components() const { return offsets_.cols; }
  Index outputs() const { return components() + 2 * free_ + 2; }

  // `extra_variance` is one row, added to each free Gaussian.
  Trace forward(In<T> outputs, In<T> extra_variance) const;
  // Returns the adjoint of the outputs, and sets that of the extra variance.
  View<T> backward(const Trace& trace, const Mixture<T>& adjoint, View<T> d_extra_variance) const;

  void serialize(const Node& node);

 private:
  Index free_ = 0;
  double min_deviation_ = 1e-3;  // keeps a Gaussian from collapsing on tied targets
  // Before the softplus of the widths and of the shared scale, which must range further than the
  // rest.
  Matrix<T> width_gains_;
  Matrix<T> offsets_;  // of the logits, the places and the widths
};

}  // namespace askance
