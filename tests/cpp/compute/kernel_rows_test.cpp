#include "compute/kernel_rows.h"

#include "window.h"

namespace askance {
namespace {

double profile(KernelFamily family, double squared) {
  const double r = std::sqrt(squared);
  switch (family) {
    case KernelFamily::kMatern12: return std::exp(-r);
    case KernelFamily::kMatern32: return (1 + std::sqrt(3) * r) * std::exp(-std::sqrt(3) * r);
    case KernelFamily::kMatern52:
      return (1 + std::sqrt(5) * r + 5 * squared / 3) * std::exp(-std::sqrt(5) * r);
    default: return std::exp(-squared / 2);
  }
}

OPERATION_TEST(RadialProfile) {
  for (const KernelFamily family : {KernelFamily::kRbf, KernelFamily::kMatern12,
                                    KernelFamily::kMatern32, KernelFamily::kMatern52}) {
    const Window<T> values(rows, cols, -1, 1), slopes(rows, cols);
    const Window<T> z_norms(1, rows, 1.1, 3), x_norms(1, cols, 1.1, 3);
    const auto k = [&](Index r, Index c) {
      return profile(family, z_norms(0, r) + x_norms(0, c) - 2 * values(r, c));
    };
    RadialProfile<T>{values, slopes, z_norms[0], x_norms[0], family}.run();
    values.expect(k);
    if (family == KernelFamily::kRbf) continue;
    slopes.expect([&](Index r, Index c) { return values.slope(r, c, [&] { return k(r, c); }); },
                  kRough);
  }
}

OPERATION_TEST(RadialProfileAtADistanceRoundedBelowZero) {
  const Window<T> values(1, cols, 1.001, 1.002), slopes(1, cols), norms(1, cols, 1, 1);
  RadialProfile<T>{values, slopes, norms[0], norms[0], KernelFamily::kMatern12}.run();
  values.expect([](Index, Index) { return 1; });
  slopes.expect([](Index, Index) { return 0; });
}

OPERATION_TEST(AdditiveKernel) {
  constexpr Index kFeatures = 3;
  const Window<T> z(rows, kFeatures), x(kFeatures, cols), values(rows, cols);
  const Window<T> d_z(rows, kFeatures), d_x(kFeatures, cols), d_values(rows, cols);
  const auto k = [&](Index m, Index c) {
    return sum_over(kFeatures, [&](Index f) {
      return profile(KernelFamily::kRbf, std::pow(z(m, f) - x(f, c), 2)) / kFeatures;
    });
  };
  AdditiveKernel<T>{values, z, x}.run();
  AdditiveKernelAdjoint<T>{d_z, d_x, d_values, z, x}.run();
  values.expect(k);
  d_z.expect(
      [&](Index m, Index f) {
        return d_z(m, f) + z.slope(m, f, [&] {
          return sum_over(cols, [&](Index c) { return d_values(m, c) * k(m, c); });
        });
      },
      kRough);
  d_x.expect(
      [&](Index f, Index c) {
        return d_x(f, c) + x.slope(f, c, [&] {
          return sum_over(rows, [&](Index m) { return d_values(m, c) * k(m, c); });
        });
      },
      kRough);
}

OPERATION_TEST(BinShares) {
  const Window<T> out(rows, cols), x(1, cols), centres(1, rows);
  const Window<T> edges(1, rows + 1, [](Index, Index b) { return std::sqrt(b) - 1.5; });
  BinShares<T>{out, x[0], edges[0], centres[0]}.run();
  out.expect([&](Index b, Index c) {
    return std::clamp((x(0, c) - edges(0, b)) / (edges(0, b + 1) - edges(0, b)), 0.0, 1.0) -
           centres(0, b);
  });
}

}  // namespace
}  // namespace askance
