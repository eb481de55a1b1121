#include "compute/mixture_rows.h"

#include <numbers>

#include "window.h"

namespace askance {
namespace {

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_density(double x, double variance) {
  return std::exp(-x * x / variance / 2) / std::sqrt(2 * std::numbers::pi * variance);
}

double mean_size(double mean, double variance) {
  return mean * std::erf(mean / std::sqrt(2 * variance)) +
         2 * variance * normal_density(mean, variance);
}

template <class T>
struct Drawn {
  Drawn(Index rows, Index cols)
      : weights(rows, cols, [&](Index r, Index) { return 2.0 * (r + 1) / (rows * (rows + 1)); }),
        means(rows, cols),
        variances(rows, cols, 0.2, 2) {}

  Mixture<T> mixture() const { return {weights, means, variances}; }

  // The weighted sum of term(mean, variance) over the components of column c.
  double average(Index c, const std::function<double(double, double)>& term) const {
    return sum_over(means.rows,
                    [&](Index r) { return weights(r, c) * term(means(r, c), variances(r, c)); });
  }
  double cdf(Index c, double y) const {
    return average(c, [&](double m, double v) { return normal_cdf((y - m) / std::sqrt(v)); });
  }
  double distance(Index c, const Drawn& other) const {
    return average(c, [&](double m, double v) {
      return other.average(c, [&](double n, double w) { return mean_size(m - n, v + w); });
    });
  }
  // This mixture is an adjoint, to which half the derivatives of `score` were added.
  void expect_slopes(const Drawn& of, const Formula& score) const {
    for (const auto part : {&Drawn::weights, &Drawn::means, &Drawn::variances}) {
      (this->*part)
          .expect(
              [&](Index r, Index c) {
                return (this->*part)(r, c) +
                       0.5 * (of.*part).slope(r, c, [&] { return score(0, c); });
              },
              kRough);
    }
  }

  Window<T> weights, means, variances;
};

OPERATION_TEST(MixtureCdf) {
  const Drawn<T> m(rows, cols);
  const Window<T> y(1, cols, -5, 5), out(1, cols);
  MixtureCdf<T>{out[0], m.mixture(), y[0]}.run();
  out.expect([&](Index, Index c) { return m.cdf(c, y(0, c)); }, 1e-8);
}

OPERATION_TEST(MixtureLogDensity) {
  const Drawn<T> m(rows, cols), adjoint(rows, cols);
  const Window<T> y(1, cols), out(1, cols);
  const auto score = [&](Index, Index c) {
    return std::log(
        m.average(c, [&](double mean, double v) { return normal_density(y(0, c) - mean, v); }));
  };
  MixtureLogDensity<T>{out[0], m.mixture(), y[0], adjoint.mixture(), 0.5}.run();
  out.expect(score);
  adjoint.expect_slopes(m, score);
}

OPERATION_TEST(MixtureCrps) {
  const Drawn<T> m(rows, cols), adjoint(rows, cols);
  const Window<T> y(1, cols), out(1, cols);
  const auto score = [&](Index, Index c) {
    return m.average(c, [&](double mean, double v) { return mean_size(mean - y(0, c), v); }) -
           m.distance(c, m) / 2;
  };
  MixtureCrps<T>{out[0], m.mixture(), y[0], adjoint.mixture(), 0.5}.run();
  out.expect(score, kRough);
  adjoint.expect_slopes(m, score);
}

OPERATION_TEST(MixtureDistance) {
  const Drawn<T> a(rows, cols), b(3, cols);
  const Window<T> out(1, cols);
  MixtureDistance<T>{out[0], a.mixture(), b.mixture()}.run();
  out.expect([&](Index, Index c) { return a.distance(c, b); }, kRough);
}

OPERATION_TEST(MixtureQuantile) {
  const Drawn<T> m(rows, cols);
  for (const double level : {0x1p-20, 0.25, 0.5, 1 - 0x1p-20}) {
    const Window<T> out(1, cols, -50, 50);
    MixtureQuantile<T>{out[0], m.mixture(), static_cast<T>(level)}.run();
    for (Index c = 0; c < cols; ++c) {
      const double mass = m.average(c, [](double, double) { return 1; });
      const double below = m.cdf(c, out[0][c]);
      EXPECT_NEAR((level > 0.5 ? mass - below : below) / std::min(level, 1 - level), 1,
                  sizeof(T) == 4 ? 1e-4 : kRough);
    }
  }
}

}  // namespace
}  // namespace askance
