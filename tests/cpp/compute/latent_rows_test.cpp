#include "compute/latent_rows.h"

#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(LatentDraw) {
  for (const LogRatio kind : {LogRatio::kExpected, LogRatio::kSampled, LogRatio::kNone}) {
    const Window<T> mean(rows, cols), deviation(rows, cols, 0.2, 2), noise(rows, cols);
    const Window<T> draw(rows, cols), d_draw(rows, cols), d_mean(rows, cols), d_dev(rows, cols);
    const Window<T> ratio(1, cols), d_ratio(1, cols);
    const auto w = [&](Index r, Index c) { return mean(r, c) + deviation(r, c) * noise(r, c); };
    const auto log_ratio = [&](Index r, Index c) {
      const double m = mean(r, c);
      const double v = std::pow(deviation(r, c), 2);
      if (kind == LogRatio::kNone) return 0.0;
      if (kind == LogRatio::kExpected) return -(v + m * m - 1 - std::log(v)) / 2;
      return (std::pow(w(r, c) - m, 2) / v + std::log(v) - std::pow(w(r, c), 2)) / 2;
    };
    LatentDraw<T>{draw, ratio[0], mean, deviation, noise, kind}.run();
    draw.expect(w);
    ratio.expect([&](Index, Index c) {
      return ratio(0, c) + sum_over(rows, [&](Index r) { return log_ratio(r, c); });
    });

    LatentDrawAdjoint<T>{d_mean, d_dev, d_draw, d_ratio[0], mean, deviation, noise, kind}.run();
    const auto expect_adjoint = [&](const Window<T>& adjoint, const Window<T>& input) {
      adjoint.expect(
          [&](Index r, Index c) {
            return adjoint(r, c) + input.slope(r, c, [&] {
              return d_draw(r, c) * w(r, c) + d_ratio(0, c) * log_ratio(r, c);
            });
          },
          kRough);
    };
    expect_adjoint(d_mean, mean);
    expect_adjoint(d_dev, deviation);
  }
}

OPERATION_TEST(FlooredRoot) {
  const Window<T> values(rows, cols), slopes(rows, cols);
  const auto root = [&](Index r, Index c) {
    return std::sqrt(3 * std::max(1 - values(r, c), 0.25));
  };
  FlooredRoot<T>{values, slopes, 3, 1, -1, 0.25}.run();
  values.expect(root);
  slopes.expect([&](Index r, Index c) { return values.slope(r, c, [&] { return root(r, c); }); },
                kRough);
}

}  // namespace
}  // namespace askance
