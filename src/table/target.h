#pragma once

#include <optional>
#include <span>
#include <vector>

#include "askance/table.h"

namespace askance {

class Node;

// The map between a target's own units and the standardised values that a model sees. It is linear
// unless the target is skewed; then it is logarithmic over the training range and
// linear beyond it, so that a wide prediction cannot explode.
class TargetScale {
 public:
  TargetScale() = default;
  // `y` has no gaps.
  TargetScale(std::span<const double> y, bool may_warp);

  bool warped() const { return knee_ > 0; }
  double standardise(double y) const { return (warp(y) - mean_) / deviation_; }
  double restore(double standard) const;
  // d standardise / dy
  double slope(double y) const;
  // The mean and the variance of a restored Gaussian, unless the map changes its form within
  // `reach` deviations.
  std::optional<std::pair<double, double>> restored_moments(double mean, double variance,
                                                            double reach) const;

  void serialize(const Node& node);

 private:
  double warp(double y) const;
  void choose_warp(std::span<const double> y, double lowest, double highest);

  double mean_ = 0;
  double deviation_ = 1;
  // With t = side (y - origin) / knee, the warp is side log(1 + t) for t between 0 and `reach`.
  double knee_ = 0;
  double origin_ = 0;
  double side_ = 1;
  double reach_ = 0;
};

// The rows that have a target, and their standardised targets.
struct LabelledRows {
  LabelledRows(const Table& all, std::span<const double> y, bool may_warp);

  Table table;
  TargetScale scale;
  std::vector<float> target;
  Index left_out = 0;
};

// The standard deviation, which is tiny but not zero for a constant.
double deviation_of(std::span<const double> y);

// Refuses a target of another length than the table, or with an infinite value.
void check_target(std::span<const double> y, Index rows);

}  // namespace askance
