#include "compute/network_rows.h"

#include "window.h"

namespace askance {
namespace {

double softplus(double x) { return std::log1p(std::exp(x)); }

// What a likelihood leaves in one of its inputs.
template <class T>
void expect_slopes(const Window<T>& input, const Formula& density) {
  input.expect([&](Index r, Index c) { return input.slope(r, c, [&] { return density(r, c); }); },
               kRough);
}

template <class T>
void expect_column_sums(const Window<T>& total, Index rows, const Formula& density) {
  total.expect([&](Index, Index c) {
    return total(0, c) + sum_over(rows, [&](Index r) { return density(r, c); });
  });
}

bool is_gap(Index r, Index c) { return (r + c) % 5 == 2; }

OPERATION_TEST(Activate) {
  const auto check = [&](Activation activation, double (*twin)(double)) {
    const Window<T> values(rows, cols, -9, 9), slopes(rows, cols), bias(1, rows);
    const auto f = [&](Index r, Index c) { return twin(values(r, c) + bias(0, r)); };
    Activate<T>{values, slopes, bias[0], activation}.run();
    values.expect(f);
    slopes.expect([&](Index r, Index c) { return values.slope(r, c, [&] { return f(r, c); }); },
                  kRough);
  };
  check(Activation::kRelu, [](double x) { return std::max(x, 0.0); });
  check(Activation::kTanh, std::tanh);
  check(Activation::kSilu, [](double x) { return x / (1 + std::exp(-x)); });
  check(Activation::kSoftplus, softplus);
}

OPERATION_TEST(Dropout) {
  const Index height = 2000 / cols;
  const Window<T> values(height, cols, 1, 2), slopes(height, cols);
  Dropout<T>{values, slopes, Random(1), 0.25}.run();
  const auto gain = [&](Index r, Index c) { return values[r][c] == 0 ? 0 : 1 / 0.75; };
  values.expect([&](Index r, Index c) { return gain(r, c) * values(r, c); });
  slopes.expect([&](Index r, Index c) { return gain(r, c) * slopes(r, c); });
  const double total = sum_over(height * cols, [&](Index i) { return gain(i / cols, i % cols); });
  EXPECT_NEAR(total / (height * cols), 1, 0.05);
}

OPERATION_TEST(GaussianLikelihood) {
  const Window<T> mean(rows, cols), raw(rows, cols), total(1, cols);
  const Window<T> x(rows, cols,
                    [](Index r, Index c) { return is_gap(r, c) ? NAN : std::sin(r - c); });
  const auto density = [&](Index r, Index c) {
    const double v = softplus(raw(r, c)) + 0.125;
    const double misfit = std::pow(x(r, c) - mean(r, c), 2) / v;
    return is_gap(r, c) ? 0 : -(misfit + std::log(2 * std::numbers::pi * v)) / 2;
  };
  GaussianLikelihood<T>{total[0], mean, raw, x, 0.125}.run();
  expect_column_sums(total, rows, density);
  expect_slopes(mean, density);
  expect_slopes(raw, density);
}

OPERATION_TEST(BernoulliLikelihood) {
  const Window<T> logits(rows, cols, -9, 9), total(1, cols);
  const Window<T> x(rows, cols, [](Index r, Index c) { return is_gap(r, c) ? NAN : c % 3 / 2.0; });
  const auto density = [&](Index r, Index c) {
    if (is_gap(r, c)) return 0.0;
    return -x(r, c) * softplus(-logits(r, c)) - (1 - x(r, c)) * softplus(logits(r, c));
  };
  BernoulliLikelihood<T>{total[0], logits, x}.run();
  expect_column_sums(total, rows, density);
  expect_slopes(logits, density);
}

OPERATION_TEST(CategoricalLikelihood) {
  const Window<T> logits(rows, cols), total(1, cols);
  const Window<T> x(1, cols, [&](Index, Index c) { return is_gap(0, c) ? NAN : 1.0 * (c % rows); });
  const auto density = [&](Index, Index c) {
    const double mass = sum_over(rows, [&](Index r) { return std::exp(logits(r, c)); });
    return is_gap(0, c) ? 0 : logits(c % rows, c) - std::log(mass);
  };
  CategoricalLikelihood<T>{total[0], logits, x[0]}.run();
  expect_column_sums(total, 1, density);
  expect_slopes(logits, density);
}

}  // namespace
}  // namespace askance
