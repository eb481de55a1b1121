#include "compute/view_rows.h"

#include <numbers>

#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(CellSurprisal) {
  const Window<T> out(rows, cols), in(rows, cols, -5, 5), tails(1, CellTails::kSize, 0.2, 2);
  CellSurprisal<T>{out, in, tails[0]}.run();
  out.expect([&](Index r, Index c) {
    const double x = in(r, c) - tails(0, CellTails::kMedian);
    const Index side = CellTails::kSides + (x < 0 ? 0 : Index{CellTails::kSideSize});
    const double t = std::abs(x) * tails(0, side + CellTails::kInverseKnee);
    return tails(0, side + CellTails::kAtKnee) * std::pow(std::min(t, 1.0), 2) +
           tails(0, CellTails::kInverseShape) *
               std::log1p(tails(0, side + CellTails::kSteepness) * std::max(t - 1, 0.0));
  });
}

OPERATION_TEST(LogDistances) {
  const Window<T> out(1, cols), known(rows, cols, -1000, 1000), query(1, rows, -1000, 1000);
  const Window<T> caps(1, rows, 500, 1000);
  LogDistances<T>{out[0], known, query[0], caps[0]}.run();
  out.expect([&](Index, Index m) {
    return sum_over((rows + 11) / 12, [&](Index dozen) {
      const double twos = sum_over(std::min<Index>(12, rows - 12 * dozen), [&](Index k) {
        const Index v = 12 * dozen + k;
        return std::log2(1 + std::min(std::abs(known(v, m) - query(0, v)), caps(0, v)));
      });
      return std::numbers::ln2 * (std::floor(twos) + std::exp2(twos - std::floor(twos)) - 1);
    });
  });
}

OPERATION_TEST(SumOfLeast) {
  const Window<T> out(1, 1), values(1, cols, [](Index, Index c) { return (c * 7 + 3) % 11 - 4.0; });
  std::vector<double> sorted(values[0], values[0] + cols);
  std::ranges::sort(sorted);
  const Index count = std::min(rows, cols);
  SumOfLeast<T>{out[0], values, count}.run();
  out.expect([&](Index, Index) { return sum_over(count, [&](Index k) { return sorted[k]; }); });
}

}  // namespace
}  // namespace askance
