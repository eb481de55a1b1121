#include "models/intervals.h"

namespace askance {
namespace {

constexpr double kMaxMass = 1 - 1e-12;
// Quantiles are found to a hundredth of this. At the very edge of a point mass they could miss it.
constexpr double kMargin = 1e-6;

View<double> latent_ends(const Mixture<double>& m, double mass) {
  const double levels[] = {(1 - mass) / 2, (1 + mass) / 2};
  return quantiles(m, levels);
}

}  // namespace

View<double> central_intervals(const Mixture<double>& m, double size, const TargetSpace& space) {
  const View<double> ends = latent_ends(m, std::clamp(size, 0.0, kMaxMass));
  const double excess = std::max(size - 1, 0.0);
  for (Index i = 0; i < ends.cols; ++i) {
    ends[0][i] = space.value(ends[0][i] - excess);
    ends[1][i] = space.value(ends[1][i] + excess);
  }
  return ends;
}

void covering_sizes(double* out, const Mixture<double>& m, std::span<const double> y,
                    const TargetSpace& space) {
  const ScratchScope scope;
  const View<double> chances = scratch<double>(2, m.cols());
  space.chance_below(chances[0], m, y);
  space.chance_at_most(chances[1], m, y);
  const View<double> widest = latent_ends(m, kMaxMass);
  for (Index i = 0; i < m.cols(); ++i) {
    const double mass = std::max({2 * chances[0][i] - 1, 1 - 2 * chances[1][i], 0.0});
    const double z = space.scale().standardise(y[i]);
    out[i] = mass < kMaxMass ? mass + kMargin * (1 - mass)
                             : 1 + std::max({widest[0][i] - z, z - widest[1][i], 0.0});
  }
}

}  // namespace askance
