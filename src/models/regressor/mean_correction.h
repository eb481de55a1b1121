#pragma once

#include <span>

#include "models/target_space.h"

namespace askance {

// Members are trained for the whole distribution, where a tail counts for little. In the mean it
// can count for much.
struct MeanCorrection {
  void apply(const Mixture<double>& m, const TargetSpace& space) const;

  // Sets the tilt so that the weighted mean of these rows' means rises by `rise`, as far as a small
  // tilt can do that. `m` is as the members gave it, and the weights add up to one.
  void balance(const Mixture<double>& m, std::span<const double> weights, double rise,
               const TargetSpace& space);

  void serialize(const Node& node);

  // On a logarithmic scale, a light component far from the rest would decide the mean. One that is
  // lighter than this is drawn in to so many times the typical component's reach.
  double light_weight = 0.01;
  double max_reaches = 5;
  // Beside a heavy spike, such as that of no claim, all the rest would look light and far.
  bool counts_spikes = false;

  // Makes the means add up to the training total. As in the Esscher transform, each Gaussian moves
  // in proportion to its variance, so the broad ones take up the change and spikes stay. Weight
  // moves too, but much less, since how often a spike occurs is known better than the size of a
  // tail.
  double tilt = 0;
  double weight_tilt = 0.1;
};

}  // namespace askance
