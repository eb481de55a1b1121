#include "compute/sample_groups.h"

#include "window.h"

// Here `rows` is the number of samples, which lies on both sides of a register group.
namespace askance {
namespace {

constexpr Index kDepth = 3;

// A formula of (i, j, column) as one of (pair, column).
Formula by_pair(const std::function<double(Index, Index, Index)>& formula) {
  return [=](Index pair, Index c) {
    Index i = 0;
    while (pair_count(i + 1) <= pair) ++i;
    return formula(i, pair - pair_count(i), c);
  };
}

OPERATION_TEST(AddPairDots) {
  const Window<T> pairs(pair_count(rows), cols), a(kDepth, rows * cols), b(kDepth, rows * cols);
  AddPairDots<T>{pairs, a, b, rows}.run();
  pairs.expect(by_pair([&](Index i, Index j, Index c) {
    return pairs(pair_index(i, j), c) +
           sum_over(kDepth, [&](Index m) { return a(m, i * cols + c) * b(m, j * cols + c); });
  }));
}

OPERATION_TEST(MixSamples) {
  for (const bool accumulate : {false, true}) {
    const Window<T> out(kDepth, rows * cols), in(kDepth, rows * cols), w(pair_count(rows), cols);
    MixSamples<T>{out, in, w, rows, 0.5, accumulate}.run();
    out.expect([&](Index m, Index at) {
      return accumulate * out(m, at) +
             0.5 * sum_over(rows, [&](Index j) {
               return w(pair_index(at / cols, j), at % cols) * in(m, j * cols + at % cols);
             });
    });
  }
}

OPERATION_TEST(PairDistances) {
  const Window<T> x(kDepth, rows * cols, -1, 1), d_x(kDepth, rows * cols);
  const Window<T> pairs(pair_count(rows), cols), d_pairs(pair_count(rows), cols);
  const auto k = [&](Index i, Index j, Index c) {
    return std::exp(-0.5 * sum_over(kDepth, [&](Index f) {
      return std::pow(x(f, i * cols + c) - x(f, j * cols + c), 2);
    }));
  };
  PairDistances<T>{pairs, x, rows, -0.5}.run();
  pairs.expect(by_pair([&](Index i, Index j, Index c) { return std::log(k(i, j, c)); }));

  const Window<T> weighted(pairs.rows, cols, [&](Index pair, Index c) {
    return d_pairs(pair, c) * std::exp(pairs[pair][c]);
  });
  PairKernelAdjoint<T>{d_x, weighted, x, rows}.run();
  d_x.expect(
      [&](Index f, Index at) {
        const Index i = at / cols;
        const Index c = at % cols;
        return d_x(f, at) + 2 * x.slope(f, at, [&] {
          return sum_over(rows, [&](Index j) { return d_pairs(pair_index(i, j), c) * k(i, j, c); });
        });
      },
      kRough);
}

constexpr double kJitter = 0x1p-10;

// Of one column, as pairs.
template <class T>
std::vector<double> cholesky(const Window<T>& covariance, Index samples, Index c) {
  std::vector<double> l;
  for (Index i = 0; i < samples; ++i) {
    for (Index j = 0; j <= i; ++j) {
      double rest = covariance(pair_index(i, j), c);
      for (Index k = 0; k < j; ++k) rest -= l[pair_count(i) + k] * l[pair_count(j) + k];
      l.push_back(i == j ? std::sqrt(std::max(rest, 0.0) + kJitter) : rest / l[pair_index(j, j)]);
    }
  }
  return l;
}

// The last variance of each odd column is negative, as rounding can make it.
OPERATION_TEST(CorrelatedDraw) {
  const Window<T> covariance(
      pair_count(rows), cols, by_pair([&](Index i, Index j, Index c) {
        return j == rows - 1 && c % 2 == 1 ? -1 : 1 / (1 + (i - j) * (1 + 0.1 * c));
      }));
  const Window<T> draw(1, rows * cols), d_draw(1, rows * cols), noise(1, rows * cols);
  const Window<T> adjoint(pair_count(rows), cols);
  const auto spread = [&](const std::vector<double>& l, Index i, Index c) {
    return sum_over(i + 1, [&](Index j) { return l[pair_index(i, j)] * noise(0, j * cols + c); });
  };
  CorrelatedDraw<T>{draw[0], covariance, noise[0], rows, kJitter}.run();
  covariance.expect([&](Index pair, Index c) { return cholesky(covariance, rows, c)[pair]; });
  draw.expect([&](Index, Index at) {
    return draw(0, at) + spread(cholesky(covariance, rows, at % cols), at / cols, at % cols);
  });

  CorrelatedDrawAdjoint<T>{adjoint, d_draw[0], covariance, noise[0], rows, kJitter}.run();
  adjoint.expect(by_pair([&](Index i, Index j, Index c) {
                   return (i == j ? 1 : 0.5) * covariance.slope(pair_index(i, j), c, [&] {
                     const std::vector<double> l = cholesky(covariance, rows, c);
                     return sum_over(
                         rows, [&](Index k) { return d_draw(0, k * cols + c) * spread(l, k, c); });
                   });
                 }),
                 kRough);
}

}  // namespace
}  // namespace askance
