#pragma once

#include "models/regressor/frontier.h"
#include "models/regressor/trend.h"
#include "models/target_space.h"

namespace askance {

// The error that members cannot know of, because no row that they trained on lay beyond the others.
// It is added to the variance of each component, as a factor times the prediction's own deviation.
// That is halfway between a constant and a multiple of the variance: a constant would swamp the
// sharpest rows, and a multiple would follow the members' confidence, which is what fails here.
class Widening {
 public:
  Widening() = default;
  explicit Widening(Index entities) : entity_factors_(entities) {}

  // Each takes predictions for held-out rows, and finds the factors that give the least CRPS.
  void fit_entities(const Mixture<double>& held_out, std::span<const Departure> departures,
                    std::span<const double> y, const TargetSpace& space);
  void fit_horizons(const Mixture<double>& held_out, std::span<const Departure> departures,
                    std::span<const double> y, const TargetSpace& space);

  void apply(const Prediction& prediction, std::span<const Departure> departures,
             const TargetSpace& space) const;

  void serialize(const Node& node, Index entities);

 private:
  double factor(const Departure& departure) const;
  // Tries ever larger values with `set`, leaves the best one set, and returns its loss.
  template <class Set>
  double search(const Set& set, const Mixture<double>& held_out,
                std::span<const Departure> departures, std::span<const double> y,
                const TargetSpace& space);

  std::vector<double> entity_factors_;
  double later_factor_ = 0;
  double later_growth_ = 0;  // of the factor, with the horizon
};

// Moves the later rows' predictions along the trend, and adds its uncertainty.
void carry_trend(const Prediction& prediction, std::span<const Departure> departures,
                 const Trend& trend, const TargetSpace& space);

}  // namespace askance
