#include <gtest/gtest.h>

#include "askance/askance.h"
#include "fixtures/objectives.h"
#include "fixtures/tables.h"

namespace askance {
namespace {

using namespace fixtures;

// A skewed target gives the Regressor a warped scale, on which no closed form applies.
Predictor fit(bool skewed) {
  std::vector<double> y = target(100);
  if (!skewed) return DeepGP::fit(numbers(100), y, small_deep_gp("LV-GP-GP"));
  for (double& value : y) value = std::exp(value - 20);
  return Regressor::fit(numbers(100), y, {.effort = Effort::kFast});
}

// Every query must describe the one distribution whose quantiles these are. The levels are even in
// their logits, to reach into the tails.
void check_against_quantiles(const Distribution& d, double quadrature_error) {
  constexpr double kStep = 0.01;
  std::vector<double> levels;
  for (int i = -2000; i <= 2000; ++i) levels.push_back(1 / (1 + std::exp(-kStep * i)));
  const std::vector<double> q = d.quantile(levels).values;
  const std::vector<double> y = {q[1900]};
  double mean = 0;
  double square = 0;
  double crps = 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    const double weight = kStep * levels[i] * (1 - levels[i]);
    mean += weight * q[i];
    square += weight * q[i] * q[i];
    crps += weight * 2 * (y[0] - q[i]) * (levels[i] - (y[0] < q[i]));
  }
  const double deviation = d.deviation()[0];
  const double density = (levels[1901] - levels[1899]) / (q[1901] - q[1899]);
  EXPECT_NEAR(d.mean()[0], mean, quadrature_error * deviation);
  EXPECT_NEAR(std::sqrt(square - mean * mean) / deviation, 1, quadrature_error);
  EXPECT_NEAR(d.crps(y)[0] / crps, 1, quadrature_error);
  EXPECT_NEAR(std::hypot(d.model_deviation()[0], d.noise_deviation()[0]) / deviation, 1, 1e-12);
  EXPECT_NEAR(d.cdf(y)[0], levels[1900], 1e-7);
  EXPECT_NEAR(d.log_density(y)[0], std::log(density), 1e-3);

  double mass = 0;
  double width = 0;
  const auto regions = d.highest_density(0.8);
  for (const auto [low, high] : regions[0]) {
    mass += d.cdf(std::vector{high})[0] - d.cdf(std::vector{low})[0];
    width += high - low;
  }
  EXPECT_NEAR(mass, 0.8, 0.005);
  EXPECT_LE(width, q[2220] - q[1780]);

  double below = 0;
  const Array draws = d.sample(10'000, 1);
  for (const double draw : draws.values) below += draw < y[0];
  EXPECT_NEAR(below / 10'000, levels[1900], 0.02);
  EXPECT_TRUE(std::isnan(d.crps(std::vector<double>{NAN})[0]));
  EXPECT_THROW(d.quantile(std::vector{1.0}), InputError);
  EXPECT_THROW(d.cdf(levels), InputError);
}

TEST(Distribution, IsConsistentOnALinearScale) {
  check_against_quantiles(fit(false).predict(numbers(1, 1)), 1e-4);
}

// Here the library itself integrates, on a coarse grid.
TEST(Distribution, IsConsistentOnAWarpedScale) {
  check_against_quantiles(fit(true).predict(numbers(1, 1)), 0.01);
}

}  // namespace
}  // namespace askance
