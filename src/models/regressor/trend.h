#pragma once

#include <span>

namespace askance {

class Node;

// How the target's level moves on after the training rows: a random walk with drift (Hyndman and
// Athanasopoulos, 2021), in standardised units, with horizons in lengths of the training range.
struct Trend {
  // `levels` are targets less what the other columns explain. Only rows up to `origin` count.
  static Trend of(std::span<const double> times, std::span<const double> levels, double origin);

  double shift(double horizon) const { return slope * horizon; }
  double variance(double horizon) const { return horizon * (diffusion + horizon * slope_variance); }

  void serialize(const Node& node);

  double slope = 0;
  double slope_variance = 0;
  double diffusion = 0;
};

}  // namespace askance
