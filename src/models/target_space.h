#pragma once

#include "models/prediction.h"
#include "table/support.h"
#include "table/target.h"

namespace askance {

// The one place where a prediction meets the target's own units and its support. A model predicts a
// mixture of Gaussians for a latent z. The target is a function of z that never falls:
//   z -> TargetScale::restore -> Support::squash -> the nearest point of the lattice,
// except that a narrow window of z about each point mass gives exactly that value. Quantiles and
// samples go forwards through this function, and chances come back through its inverse.
class TargetSpace {
 public:
  struct Moments {
    double mean;
    double variance;
  };

  // A rule for the integral of (F(t) - [t >= y])^2 over t, which is the CRPS. Each is (nodes, n).
  struct CrpsRule {
    View<double> latents;  // F(t) is the mixture's CDF here
    View<double> steps;    // [t >= y]
    View<double> widths;   // in the target's units
  };

  // Both must outlive this.
  TargetSpace(const TargetScale& scale, const Support& support);

  const TargetScale& scale() const { return *scale_; }
  const Support& support() const { return *support_; }
  // Where the point masses lie in z.
  std::vector<double> spikes() const;

  double value(double z) const;
  // The greatest z whose value is at most `y`, and the greatest whose value is less.
  double latent_at_most(double y) const { return edge(y, true); }
  double latent_below(double y) const { return edge(y, false); }

  // (levels, columns), in scratch memory
  View<double> quantiles(const Mixture<double>& m, std::span<const double> levels) const;
  // Each column's mean and variance, as two rows in scratch memory.
  View<double> moments(const Mixture<double>& m) const;

  // These write a result for each column, at its own `y`.
  void chance_at_most(double* out, const Mixture<double>& m, std::span<const double> y) const;
  void chance_below(double* out, const Mixture<double>& m, std::span<const double> y) const;
  // The logarithm of the chance where `y` has a mass, and of the density elsewhere.
  void log_density(double* out, const Mixture<double>& m, std::span<const double> y) const;
  void crps(double* out, const Mixture<double>& m, std::span<const double> y) const;
  // With two nodes between each pair of `levels` quantiles. It is in scratch memory.
  CrpsRule crps_rule(const Mixture<double>& m, std::span<const double> y, Index levels) const;

 private:
  struct Atom {
    double value;
    double latent;
  };

  bool is_linear() const { return !scale_->warped() && support_->is_everything(); }
  double edge(double y, bool inclusive) const;
  View<double> edges(std::span<const double> y, bool inclusive) const;
  // Of the value of N(mean, variance).
  Moments component_moments(double mean, double variance) const;

  const TargetScale* scale_;
  const Support* support_;
  std::vector<Atom> atoms_;
};

// Standardised targets, as one row in scratch memory.
View<double> standardised(const TargetScale& scale, std::span<const double> y);

}  // namespace askance
