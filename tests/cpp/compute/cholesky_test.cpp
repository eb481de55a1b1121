#include "compute/cholesky.h"

#include "window.h"

namespace askance {
namespace {

// Both sides of the small and the large band, and of the switch between them.
constexpr Index kSizes[] = {1, 2, 11, 12, 13, 24, 25, 97, 288, 289};

// With G_ij = s_i s_j rho^|i - j|, L^-1 has two diagonals and a closed form.
constexpr double kRho = 0.97;
double scale(Index i) { return 1.5 + std::sin(static_cast<double>(i)); }
double entry(Index r, Index c) { return scale(r) * scale(c) * std::pow(kRho, std::abs(r - c)); }

TEST(Operation, InvertCholeskyOfAMarkovChain) {
  on_each_instruction_set([] {
    for (const Index size : kSizes) {
      const Window<double> inverse(size, size);
      const Window<double> upper(size, size,
                                 [](Index r, Index c) { return c >= r ? entry(r, c) : 1e9; });
      ASSERT_TRUE(invert_cholesky(inverse, upper)) << size;
      const double fresh = std::sqrt(1 - kRho * kRho);
      inverse.expect(
          [&](Index r, Index c) {
            return (c == r ? 1 : c == r - 1 ? -kRho : 0) / scale(c) / (r > 0 ? fresh : 1);
          },
          1e-11);
      EXPECT_NEAR(
          log_determinant(inverse),
          sum_over(size, [&](Index i) { return 2 * std::log(scale(i) * (i > 0 ? fresh : 1)); }),
          1e-9);
    }
  });
}

// L^-1 G L^-T x = x, where L^-1 has no zeros to hide a block behind.
TEST(Operation, InvertCholeskyOfADenseMatrix) {
  const auto dense = [](Index r, Index c) { return 1 / (1.0 + std::abs(r - c)); };
  on_each_instruction_set([&] {
    for (const Index size : kSizes) {
      const Window<double> inverse(size, size), g(size, size, dense), x(1, size);
      ASSERT_TRUE(invert_cholesky(inverse, g)) << size;
      const auto times = [&](const Formula& matrix, const Window<double>& vector) {
        return Window<double>(1, size, [&](Index, Index r) {
          return sum_over(size, [&](Index c) { return matrix(r, c) * vector(0, c); });
        });
      };
      const auto plain = [&](Index r, Index c) { return inverse[r][c]; };
      const auto turned = [&](Index r, Index c) { return inverse[c][r]; };
      times(plain, times(dense, times(turned, x))).expect(std::cref(x), 1e-12);
    }
  });
}

TEST(Cholesky, RefusesWhatIsNotPositiveDefinite) {
  for (const Index size : {1, 12, 13, 289}) {
    for (const double last : {0.0, double{NAN}, double{INFINITY}}) {
      const Window<double> inverse(size, size), g(size, size, entry);
      g[size - 1][size - 1] = last;
      EXPECT_FALSE(invert_cholesky(inverse, g)) << size << ", " << last;
    }
  }
}

}  // namespace
}  // namespace askance
