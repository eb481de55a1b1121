#include "models/regressor/mean_correction.h"

#include "store/archive.h"

namespace askance {
namespace {

// Beyond this, the total is being set by a few gross errors.
constexpr double kMaxTilt = 1;
constexpr double kFirstTilt = 0.05;
constexpr Index kSecantSteps = 4;

void shrink_outlying_components(const Mixture<double>& m, const MeanCorrection& settings) {
  for (Index i = 0; i < m.cols(); ++i) {
    const auto weight = [&](Index c) {
      return settings.counts_spikes || !is_spike(m.variances[c][i]) ? m.weights[c][i] : 0;
    };
    double mass = 1e-300;
    double centre = 0;
    for (Index c = 0; c < m.components(); ++c) {
      mass += weight(c);
      centre += weight(c) * m.means[c][i];
    }
    centre /= mass;
    const auto reach = [&](Index c) {
      return std::sqrt(std::pow(m.means[c][i] - centre, 2) + m.variances[c][i]);
    };
    double typical = 0;
    for (Index c = 0; c < m.components(); ++c) typical += weight(c) * reach(c);
    for (Index c = 0; c < m.components(); ++c) {
      if (weight(c) >= settings.light_weight * mass || is_spike(m.variances[c][i])) continue;
      const double shrink = settings.max_reaches * typical / (mass * reach(c));
      if (shrink >= 1 || typical == 0) continue;
      m.means[c][i] = std::lerp(centre, m.means[c][i], shrink);
      m.variances[c][i] *= shrink * shrink;
    }
  }
}

}  // namespace

void MeanCorrection::apply(const Mixture<double>& m, const TargetSpace& space) const {
  const ScratchScope scope;
  if (space.scale().warped()) shrink_outlying_components(m, *this);
  if (tilt == 0) return;
  const View<double> both = moments(m);
  for (Index i = 0; i < m.cols(); ++i) {
    const double rate = tilt / std::sqrt(both[1][i]);
    for (Index c = 0; c < m.components(); ++c) {
      // The exponential's tangent, kept positive
      m.weights[c][i] *=
          std::clamp(1 + weight_tilt * rate * (m.means[c][i] - both[0][i]), 0.5, 2.0);
      if (!is_spike(m.variances[c][i])) m.means[c][i] += rate * m.variances[c][i];
    }
  }
  normalise_weights(m);
}

void MeanCorrection::balance(const Mixture<double>& m, std::span<const double> weights, double rise,
                             const TargetSpace& space) {
  const auto mean_at = [&](double value) {
    const ScratchScope scope;
    const Mixture<double> own{scratch_copy(m.weights), scratch_copy(m.means),
                              scratch_copy(m.variances)};
    tilt = value;
    apply(own, space);
    const View<double> means = space.moments(own);
    double sum = 0;
    for (Index i = 0; i < means.cols; ++i) sum += weights[i] * means[0][i];
    return sum;
  };
  const double start = mean_at(0);
  double last = 0;
  double last_miss = -rise;
  double next = std::copysign(kFirstTilt, rise);
  for (Index step = 0; step < kSecantSteps; ++step) {
    const double miss = mean_at(next) - start - rise;
    // No tilt moves a constant target.
    if (miss == last_miss) return void(tilt = last);
    const double after = next - miss * (next - last) / (miss - last_miss);
    std::tie(last, last_miss, next) =
        std::tuple(next, miss, std::clamp(after, -kMaxTilt, kMaxTilt));
    if (std::abs(next - last) < kFirstTilt) break;
  }
  tilt = next;
}

void MeanCorrection::serialize(const Node& node) {
  node.bounded("light_weight", light_weight, 0, 1);
  node.bounded("max_reaches", max_reaches, 1, 1e6);
  node.field("counts_spikes", counts_spikes);
  node.bounded("tilt", tilt, -10, 10);
  node.bounded("weight_tilt", weight_tilt, 0, 1);
}

}  // namespace askance
