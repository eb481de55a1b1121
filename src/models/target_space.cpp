#include "models/target_space.h"

#include <array>
#include <numbers>
#include <numeric>

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr double kFar = 1e100;  // stands for an infinite z, and can still be squared
// A Gaussian ends this many deviations from its mean, for quadrature and for a spike's window.
constexpr double kReach = 6;
constexpr double kWindow = kReach * kSpikeDeviation;
constexpr Index kMomentNodes = 41;
// A Gaussian that reaches over more points of the lattice hardly feels the rounding.
constexpr double kMaxSummedPoints = 40;
constexpr Index kCrpsLevels = 160;
// A smaller difference of two CDFs is lost in their rounding.
constexpr double kResolvedChance = 1e-10;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// Sums about an origin near the values, which keeps the variance precise.
struct MomentSums {
  void add(double weight, double value, double variance = 0) {
    mass += weight;
    first += weight * (value - origin);
    second += weight * ((value - origin) * (value - origin) + variance);
  }
  TargetSpace::Moments result() const {
    return {origin + first / mass, std::max(second / mass - std::pow(first / mass, 2), 0.0)};
  }

  double origin;
  double mass = 0;
  double first = 0;
  double second = 0;
};

double quadrature_node(Index k) {
  return kReach * (2 * static_cast<double>(k) / (kMomentNodes - 1) - 1);
}

const std::array<double, kMomentNodes>& quadrature_weights() {
  static const auto weights = [] {
    std::array<double, kMomentNodes> out{};
    for (Index k = 0; k < kMomentNodes; ++k)
      out[k] = std::exp(-std::pow(quadrature_node(k), 2) / 2);
    return out;
  }();
  return weights;
}

}  // namespace

View<double> standardised(const TargetScale& scale, std::span<const double> y) {
  const View<double> out = scratch<double>(1, std::ssize(y));
  std::ranges::transform(
      y, out[0], [&](double value) { return std::clamp(scale.standardise(value), -kFar, kFar); });
  return out;
}

TargetSpace::TargetSpace(const TargetScale& scale, const Support& support)
    : scale_(&scale), support_(&support) {
  for (const double value : support.atoms) {
    const double latent = scale.standardise(value);
    const auto overlaps = [&](Atom other) {
      return std::abs(other.latent - latent) <= 2 * kWindow;
    };
    if (std::ranges::none_of(atoms_, overlaps)) atoms_.push_back({value, latent});
  }
}

std::vector<double> TargetSpace::spikes() const {
  std::vector<double> out(atoms_.size());
  std::ranges::transform(atoms_, out.begin(), &Atom::latent);
  return out;
}

double TargetSpace::value(double z) const {
  for (const Atom& atom : atoms_) {
    if (std::abs(z - atom.latent) <= kWindow) return atom.value;
  }
  const double y = support_->squash(scale_->restore(z));
  // Adding zero turns -0 into 0.
  return support_->has_lattice() ? support_->point(std::round(y / support_->spacing())) + 0.0 : y;
}

double TargetSpace::edge(double y, bool inclusive) const {
  const Support& support = *support_;
  double cut = y;
  if (support.has_lattice()) {
    const double k = support.position(y);
    cut = support.point(inclusive ? std::floor(k) + 0.5 : std::ceil(k) - 0.5);
  }
  if (inclusive ? cut < support.lower : cut <= support.lower) return -kFar;
  if (inclusive ? cut >= support.upper : cut > support.upper) return kFar;
  const double z = std::clamp(scale_->standardise(support.unsquash(cut)), -kFar, kFar);
  for (const Atom& atom : atoms_) {
    if (std::abs(z - atom.latent) <= kWindow)
      return atom.latent +
             ((inclusive ? cut >= atom.value : cut > atom.value) ? kWindow : -kWindow);
  }
  return z;
}

View<double> TargetSpace::edges(std::span<const double> y, bool inclusive) const {
  const View<double> out = scratch<double>(1, std::ssize(y));
  std::ranges::transform(y, out[0], [&](double one) { return edge(one, inclusive); });
  return out;
}

View<double> TargetSpace::quantiles(const Mixture<double>& m,
                                    std::span<const double> levels) const {
  const View<double> out = askance::quantiles(m, levels);
  for (Index l = 0; l < out.rows; ++l) {
    for (double& z : out.span(l)) z = value(z);
  }
  return out;
}

TargetSpace::Moments TargetSpace::component_moments(double mean, double variance) const {
  const Support& support = *support_;
  const double deviation = std::sqrt(variance);
  // A spike lies just inside its window.
  const double low = value(mean - 0.99 * kReach * deviation);
  const double high = value(mean + 0.99 * kReach * deviation);
  if (low == high) return {low, 0};
  const double spacing = support.spacing();
  if (support.has_lattice() && high - low <= kMaxSummedPoints * spacing) {
    MomentSums sums{low};
    const double first = support.position(low);
    for (Index k = 0; k <= std::lround((high - low) / spacing); ++k) {
      const double y = support.point(first + static_cast<double>(k));
      sums.add(normal_cdf((latent_at_most(y) - mean) / deviation) - sums.mass, y);
    }
    return sums.result();
  }
  if (low > support.soft_lower && high < support.soft_upper) {
    // The last term is Sheppard's correction for rounding.
    if (const auto exact = scale_->restored_moments(mean, variance, kReach))
      return {exact->first, exact->second + spacing * spacing / 12};
  }
  // Without the rounding, whose steps are too fine for the nodes.
  MomentSums sums{value(mean)};
  for (Index k = 0; k < kMomentNodes; ++k) {
    const double y = support.squash(scale_->restore(mean + quadrature_node(k) * deviation));
    sums.add(quadrature_weights()[k], y, spacing * spacing / 12);
  }
  return sums.result();
}

View<double> TargetSpace::moments(const Mixture<double>& m) const {
  const View<double> out = askance::moments(m);
  for (Index i = 0; i < m.cols(); ++i) {
    MomentSums sums{value(out[0][i])};
    if (is_linear()) {
      sums.add(1, sums.origin, out[1][i] / std::pow(scale_->slope(0), 2));
    } else {
      for (Index c = 0; c < m.components(); ++c) {
        if (m.weights[c][i] == 0) continue;
        const auto [mean, variance] = component_moments(m.means[c][i], m.variances[c][i]);
        sums.add(m.weights[c][i], mean, variance);
      }
    }
    out[0][i] = std::clamp(sums.result().mean, support_->lower, support_->upper);
    out[1][i] = sums.result().variance;
  }
  return out;
}

void TargetSpace::chance_at_most(double* out, const Mixture<double>& m,
                                 std::span<const double> y) const {
  const ScratchScope scope;
  MixtureCdf<double>{out, m, edges(y, true)[0]}.run();
}

void TargetSpace::chance_below(double* out, const Mixture<double>& m,
                               std::span<const double> y) const {
  const ScratchScope scope;
  MixtureCdf<double>{out, m, edges(y, false)[0]}.run();
}

void TargetSpace::log_density(double* out, const Mixture<double>& m,
                              std::span<const double> y) const {
  const ScratchScope scope;
  const View<double> high = edges(y, true);
  const View<double> low = edges(y, false);
  const View<double> chances = scratch<double>(2, m.cols());
  MixtureCdf<double>{chances[0], m, high[0]}.run();
  MixtureCdf<double>{chances[1], m, low[0]}.run();
  const View<double> middle = scratch_like(high);
  for (Index i = 0; i < m.cols(); ++i)
    middle[0][i] = high[0][i] < kFar && low[0][i] > -kFar ? std::midpoint(low[0][i], high[0][i])
                   : high[0][i] < kFar                    ? high[0][i]
                                                          : low[0][i];
  MixtureLogDensity<double>{out, m, middle[0]}.run();
  for (Index i = 0; i < m.cols(); ++i) {
    const double chance = chances[0][i] - chances[1][i];
    if (!support_->has_mass_at(y[i])) {
      out[i] += std::log(scale_->slope(support_->unsquash(y[i])) * support_->unsquash_slope(y[i]));
    } else if (chance > kResolvedChance) {
      out[i] = std::log(chance);
    } else {
      out[i] += std::log(std::min(high[0][i] - low[0][i], 1.0));
    }
  }
}

// A two-point Gauss rule between consecutive quantiles and y. The levels crowd towards 0 and 1,
// since a thin tail can reach across orders of magnitude.
TargetSpace::CrpsRule TargetSpace::crps_rule(const Mixture<double>& m, std::span<const double> y,
                                             Index levels) const {
  const CrpsRule rule{scratch<double>(2 * levels, m.cols()), scratch<double>(2 * levels, m.cols()),
                      scratch<double>(2 * levels, m.cols())};
  const ScratchScope scope;
  std::vector<double> crowded = midpoints(levels);
  for (double& level : crowded)
    level -= std::sin(2 * std::numbers::pi * level) / (2 * std::numbers::pi);
  const View<double> q = quantiles(m, crowded);
  // The quantiles, with y in its place among them
  const auto end = [&](Index l, Index i) {
    return std::min(std::max(y[i], l > 0 ? q[l - 1][i] : -1e300), l < q.rows ? q[l][i] : 1e300);
  };
  for (Index node = 0; node < 2 * levels; ++node) {
    const double side = node % 2 == 0 ? -std::numbers::inv_sqrt3 : std::numbers::inv_sqrt3;
    for (Index i = 0; i < q.cols; ++i) {
      const double from = end(node / 2, i);
      const double to = end(node / 2 + 1, i);
      const double t = std::lerp(from, to, (1 + side) / 2);
      rule.latents[node][i] = latent_at_most(t);
      rule.steps[node][i] = t >= y[i] ? 1 : 0;
      rule.widths[node][i] = (to - from) / 2;
    }
  }
  return rule;
}

void TargetSpace::crps(double* out, const Mixture<double>& m, std::span<const double> y) const {
  const ScratchScope scope;
  if (is_linear()) {
    MixtureCrps<double>{out, m, edges(y, true)[0]}.run();
    for (Index i = 0; i < m.cols(); ++i) out[i] /= scale_->slope(0);
    return;
  }
  const CrpsRule rule = crps_rule(m, y, kCrpsLevels);
  const View<double> misses = cdf_rows(m, rule.latents);
  add(misses, rule.steps, -1);
  Hadamard<double>{misses, misses, misses}.run();
  ColumnDots<double>{out, misses, rule.widths}.run();
}

}  // namespace askance
