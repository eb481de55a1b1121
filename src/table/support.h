#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "askance/distribution.h"

namespace askance {

class Node;

// The values that a target can take. By default that is every number.
struct Support {
  // Bounds that are not `declared`, the lattice and the point masses are inferred from `y`, and
  // only where it shows them. NaN is a missing target. A target outside declared bounds is an
  // error.
  static Support of(std::span<const double> y, const std::optional<Bounds>& declared);

  bool has_lattice() const { return step > 0; }
  double spacing() const { return step / divisor; }
  bool is_discrete() const { return has_lattice() || !atoms.empty(); }
  bool is_everything() const { return !is_discrete() && std::isinf(lower) && std::isinf(upper); }
  // Whether `y` has a chance of its own, and no density.
  bool has_mass_at(double y) const;

  // Whether a point mass stands by itself, and is not just one of the points inside a lattice.
  bool is_isolated(double atom) const { return !has_lattice() || atom <= lower || atom >= upper; }

  // Maps the whole line into the bounds. It is the identity between `soft_lower` and `soft_upper`,
  // and from there closes in on a bound exponentially, so that no mass piles up on a bound that the
  // rows never reached.
  double squash(double value) const;
  // For `y` within the bounds: the inverse, and its slope.
  double unsquash(double y) const;
  double unsquash_slope(double y) const;

  // Point k of the lattice, and the inverse. A position within rounding of a point is that point.
  double point(double k) const { return k * step / divisor; }
  double position(double y) const;

  void serialize(const Node& node);

  double lower = -INFINITY;
  double upper = INFINITY;
  double soft_lower = -INFINITY;
  double soft_upper = INFINITY;
  // The lattice is the multiples of step / divisor. Both are whole, so that 0.3 comes out exactly.
  double step = 0;
  double divisor = 1;
  // Values that many targets share, the commonest first.
  std::vector<double> atoms;
};

// Refuses a target outside the bounds, by its row.
void check_bounds(std::span<const double> y, const Bounds& bounds);

}  // namespace askance
