#include "models/target_space.h"

#include <gtest/gtest.h>

#include "compute/random.h"
#include "models/intervals.h"
#include "models/regressor/trend.h"

namespace askance {
namespace {

template <class Draw>
std::vector<double> drawn(Index count, const Draw& draw) {
  Random random(1);
  std::vector<double> y(count);
  for (double& value : y) value = draw(random);
  return y;
}

double claim(Random& random) { return random.uniform() < 0.6 ? 0 : std::exp(random.normal()); }
double count(Random& random) { return std::floor(std::exp(1 + random.normal())); }
double stars(Random& random) { return static_cast<double>(1 + random.below(10)) / 2; }
double share(Random& random) { return random.uniform(); }
double price(Random& random) { return 5 + std::exp(random.normal()); }
double plain(Random& random) { return random.normal(); }

TEST(Support, IsInferredOnlyWhereTheRowsShowIt) {
  const auto of = [](auto draw) {
    const Support found = Support::of(drawn(1000, draw), {});
    return std::vector{found.lower, found.upper, found.spacing()};
  };
  const double none = INFINITY;
  EXPECT_EQ(of(claim), (std::vector{0.0, none, 0.0}));
  EXPECT_EQ(of(count), (std::vector{0.0, none, 1.0}));
  EXPECT_EQ(of(stars), (std::vector{0.5, 5.0, 0.5}));
  EXPECT_EQ(of(share), (std::vector{0.0, 1.0, 0.0}));
  EXPECT_EQ(of(plain), (std::vector{-none, none, 0.0}));
  EXPECT_EQ(of([](Random& r) { return 1e-9 * r.normal(); }), (std::vector{-none, none, 0.0}));
  EXPECT_EQ(of([](Random& r) { return 0.5 * r.uniform(); }), (std::vector{0.0, none, 0.0}));
  EXPECT_EQ(of([](Random& r) { return std::round(1e4 * r.normal()) / 100; })[2], 0);
  EXPECT_EQ(Support::of(std::vector{10.0, 30.0}, {}).spacing(), 1);
}

// The slow twin of every query is a fine grid of latent values, mapped forwards one by one.
TEST(TargetSpace, AgreesWithItsOwnValues) {
  for (const auto draw : {claim, count, stars, share, price, plain}) {
    const ScratchScope scope;
    const std::vector<double> y = drawn(1000, draw);
    const TargetScale scale(y, true);
    const Support support = Support::of(y, {});
    const TargetSpace space(scale, support);
    const Mixture<double> m = Prediction::in_scratch(3, 1).mixture;
    const double spike = support.atoms.empty() ? 0 : space.spikes()[0];
    const double parts[3][3] = {{0.5, -0.8, 0.9}, {0.3, 0.7, 0.01}, {0.2, spike, kSpikeVariance}};
    for (Index c = 0; c < 3; ++c)
      std::tie(*m.weights[c], *m.means[c], *m.variances[c]) =
          std::tuple(parts[c][0], parts[c][1], parts[c][2]);
    const View<double> values = space.quantiles(m, midpoints(20'000));
    const std::vector at = {values[7000][0]};
    double mean = 0;
    double at_most = 0;
    double below = 0;
    double crps = 0;
    for (Index l = 0; l < values.rows; ++l) {
      const double value = values[l][0];
      const double level = (static_cast<double>(l) + 0.5) / 20'000;
      mean += value / 20'000;
      at_most += (value <= at[0]) / 20'000.0;
      below += (value < at[0]) / 20'000.0;
      crps += 2 * (at[0] - value) * (level - (at[0] < value)) / 20'000;
    }
    const View<double> out = scratch<double>(4, 1);
    space.chance_at_most(out[0], m, at);
    space.chance_below(out[1], m, at);
    space.crps(out[2], m, at);
    covering_sizes(out[3], m, at, space);
    EXPECT_NEAR(space.moments(m)[0][0], mean, 5e-3 * deviation_of(y));
    EXPECT_NEAR(*out[0], at_most, 1e-4);
    EXPECT_NEAR(*out[1], below, 1e-4);
    EXPECT_NEAR(*out[2] / crps, 1, 0.01);
    EXPECT_LE(central_intervals(m, *out[3], space)[0][0], at[0]);
  }
}

TEST(Trend, TellsADriftFromAWalkAndFromNoise) {
  const auto mean_over_seeds = [](double slope, double step) {
    Trend mean;
    for (uint64_t seed = 0; seed < 50; ++seed) {
      Random random(seed);
      std::vector<double> times;
      std::vector<double> levels;
      double walk = 0;
      for (Index i = -999; i <= 0; ++i) {
        times.push_back(static_cast<double>(i) / 1000);
        levels.push_back(slope * times.back() + (walk += step * random.normal()) + random.normal());
      }
      const Trend one = Trend::of(times, levels, 0);
      mean.slope += one.slope / 50;
      mean.diffusion += one.diffusion / 50;
    }
    return mean;
  };
  EXPECT_NEAR(mean_over_seeds(3, 0).slope, 3, 0.2);
  EXPECT_LT(mean_over_seeds(3, 0).diffusion, 0.2);
  EXPECT_NEAR(mean_over_seeds(0, 0.1).slope, 0, 0.4);
  EXPECT_NEAR(mean_over_seeds(0, 0.1).diffusion, 10, 3);
}

}  // namespace
}  // namespace askance
