#include "compute/arithmetic.h"

#include "window.h"

namespace askance {
namespace {

double gap(Index /*r*/, Index /*c*/) { return NAN; }

OPERATION_TEST(Combine) {
  const Window<T> out(rows, cols), unset(rows, cols, gap), in(rows, cols);
  Combine<T>{out, in, 1.5, -0.25}.run();
  out.expect([&](Index r, Index c) { return 1.5 * in(r, c) - 0.25 * out(r, c); });
  Combine<T>{unset, in, 3}.run();
  unset.expect([&](Index r, Index c) { return 3 * in(r, c); });
}

OPERATION_TEST(Hadamard) {
  for (const bool accumulate : {false, true}) {
    const Window<T> out(rows, cols), b(rows, cols);
    Hadamard<T>{out, out, b, 0.5, accumulate}.run();
    out.expect([&](Index r, Index c) { return out(r, c) * (0.5 * b(r, c) + accumulate); });
  }
}

OPERATION_TEST(AffineRows) {
  const Window<T> in(rows, cols), by_row(2, rows), scaled(rows, cols), shifted(rows, cols);
  AffineRows<T>{scaled, in, by_row[0], nullptr, true}.run();
  scaled.expect([&](Index r, Index c) { return scaled(r, c) + by_row(0, r) * in(r, c); });
  AffineRows<T>{shifted, in, nullptr, by_row[1]}.run();
  shifted.expect([&](Index r, Index c) { return in(r, c) + by_row(1, r); });
}

OPERATION_TEST(ColumnDots) {
  const Window<T> a(rows, cols), b(rows, cols), dots(1, cols), sums(1, cols);
  ColumnDots<T>{dots[0], a, b, 0.5, true}.run();
  dots.expect([&](Index, Index c) {
    return dots(0, c) + 0.5 * sum_over(rows, [&](Index r) { return a(r, c) * b(r, c); });
  });
  ColumnDots<T>{sums[0], a}.run();
  sums.expect([&](Index, Index c) { return sum_over(rows, [&](Index r) { return a(r, c); }); });
}

OPERATION_TEST(AddRowDots) {
  const Window<T> a(rows, cols), b(rows, cols), out(1, rows);
  AddRowDots<T>{out[0], a, b, 0.5}.run();
  AddRowDots<T>{out[0], a}.run();
  out.expect([&](Index, Index r) {
    return out(0, r) + sum_over(cols, [&](Index c) { return a(r, c) * (0.5 * b(r, c) + 1); });
  });
}

OPERATION_TEST(WeighColumns) {
  const Window<T> weighted(rows, cols), twice(rows, cols), in(rows, cols), dots(1, rows),
      w(1, cols);
  WeighColumns<T>{weighted, twice, dots[0], in, w[0], -0.5}.run();
  weighted.expect([&](Index r, Index c) { return in(r, c) * w(0, c); });
  twice.expect([&](Index r, Index c) { return twice(r, c) + 2 * in(r, c) * w(0, c); });
  dots.expect([&](Index, Index r) {
    return dots(0, r) -
           0.5 * sum_over(cols, [&](Index c) { return w(0, c) * in(r, c) * in(r, c); });
  });
}

OPERATION_TEST(Apply) {
  const auto check = [&](Function function, double low, double high, double (*twin)(double)) {
    const Window<T> values(rows, cols, low, high);
    Apply<T>{values, values, function}.run();
    values.expect([&](Index r, Index c) { return twin(values(r, c)); });
  };
  check(Function::kExp, -20, 20, std::exp);
  check(Function::kExp, -1e30, -1e3, std::exp);
  check(Function::kLog, 1e-6, 50, std::log);
  check(Function::kAsinh, -50, 50, std::asinh);
  check(Function::kCos, -50, 50, std::cos);
  check(Function::kSigmoid, -120, 120, [](double x) { return 1 / (1 + std::exp(-x)); });
}

TEST(Operation, ExpOfFloatIsPreciseThroughoutItsRange) {
  on_each_instruction_set([] {
    const Window<float> values(1, 5000, -87, 88);
    Apply<float>{values, values, Function::kExp}.run();
    for (Index c = 0; c < values.cols; ++c)
      ASSERT_NEAR(values[0][c] / std::exp(values(0, c)), 1, 4e-7);
  });
}

OPERATION_TEST(LogKeepsNaN) {
  const Window<T> values(1, cols, gap);
  Apply<T>{values, values, Function::kLog}.run();
  EXPECT_TRUE(std::isnan(values[0][cols - 1]));
}

OPERATION_TEST(SoftmaxColumns) {
  const Window<T> values(rows, cols, 995, 1000), log_sum(1, cols);
  const auto share = [&](Index r, Index c) { return std::exp(values(r, c) - 1000); };
  const auto mass = [&](Index c) { return sum_over(rows, [&](Index r) { return share(r, c); }); };
  SoftmaxColumns<T>{values, log_sum[0]}.run();
  values.expect([&](Index r, Index c) { return share(r, c) / mass(c); });
  log_sum.expect([&](Index, Index c) { return 1000 + std::log(mass(c)); });
}

OPERATION_TEST(ColumnMinimaTakeTheFirstOfTies) {
  const Window<T> values(rows, cols, [](Index r, Index c) { return (5 * r + c) % 3; });
  const Window<T> offsets(1, rows, [](Index, Index r) { return r % 2; }), out(2, cols);
  ColumnMinima<T>{out[0], out[1], values, offsets[0]}.run();
  out.expect([&](Index which, Index c) {
    std::pair<double, double> best(INFINITY, 0);
    for (Index r = 0; r < rows; ++r) best = std::min(best, {values(r, c) + offsets(0, r), r});
    return which == 0 ? best.first : best.second;
  });
}

OPERATION_TEST(RowEnds) {
  const Window<T> in(rows, cols, 1, 2), ends(rows, 2);
  RowEnds<T>{ends, in}.run();
  ends.expect([&](Index r, Index end) {
    return end == 0 ? std::ranges::min(in.span(r)) : std::ranges::max(in.span(r));
  });
}

OPERATION_TEST(KeepNearer) {
  const Window<T> points(rows, cols), distances(1, cols, 0, 5.0 * rows);
  const Window<T> centre(1, rows, [&](Index, Index r) { return points(r, 0); });
  KeepNearer<T>{distances[0], points, centre[0]}.run();
  distances.expect([&](Index, Index c) {
    return std::min(distances(0, c), sum_over(rows, [&](Index r) {
                      return std::pow(points(r, c) - centre(0, r), 2);
                    }));
  });
  EXPECT_EQ(distances[0][0], 0);
}

OPERATION_TEST(FillNormal) {
  const Window<T> out(rows, cols);
  FillNormal<T>{out, Random(3), 5}.run();
  out.expect([&](Index r, Index c) {
    const uint64_t bits = Random(3).fork(r).bits_at(5 + c);
    const double level = (static_cast<double>(bits >> 41) + 0.5) * 0x1p-23;
    return std::sqrt(-2 * std::log(level)) *
           std::cos(static_cast<int32_t>(bits) * std::numbers::pi * 0x1p-31);
  });
}

OPERATION_TEST(NarrowAndWiden) {
  const Window<double> wide(rows, cols), unset(rows, cols, gap);
  const Window<T> narrow(rows, cols);
  const auto rounded = [&](Index r, Index c) { return double{static_cast<T>(wide(r, c))}; };
  Narrow<T>{narrow, wide}.run();
  Widen<T>{unset, narrow}.run();
  Widen<T>{wide, narrow, 0.5, 3}.run();
  narrow.expect(rounded);
  unset.expect(rounded);
  wide.expect([&](Index r, Index c) { return 0.5 * rounded(r, c) + 3 * wide(r, c); });
}

}  // namespace
}  // namespace askance
