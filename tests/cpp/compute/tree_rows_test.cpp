#include "compute/tree_rows.h"

#include "compute/random.h"
#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(CutGains) {
  const Index count = cols * CutGains<T>::kBatch;
  const Window<T> gains(1, count), candidates(1, 4 * count, 0, 2), total(1, 4, 1.5, 2);
  CutGains<T>{gains, candidates[0], total[0], 0.25, 0.5}.run();
  gains.expect([&](Index, Index i) {
    const auto explained = [&](double whole, double left) {
      const auto sum = [&](Index k) {
        return whole * total(0, k) + left * candidates(0, 4 * i + k);
      };
      const double squares = sum_over(3, [&](Index k) { return sum(k) * sum(k); });
      return sum(3) < 0.5 ? -1e9 : squares / (sum(3) + 0.25);
    };
    return std::max(explained(0, 1) + explained(1, -1) - explained(1, 0), 0.0) + gains(0, i);
  });
}

OPERATION_TEST(TableLeaves) {
  const Matrix<uint8_t> bins(1, 40), features(3, cols), lows(3, cols), widths(3, cols);
  Random random(cols);
  for (const View<uint8_t> bytes : {bins.view(), features.view(), lows.view(), widths.view()}) {
    for (Index r = 0; r < bytes.rows; ++r) {
      for (uint8_t& byte : bytes.span(r))
        byte = static_cast<uint8_t>(random.below(bytes.data == features.data ? 40 : 256));
    }
  }
  std::vector<Index> starts(cols);
  for (Index t = 0; t < cols; ++t) starts[t] = 8 * t;
  const Window<T> sums(1, 2), values(1, 16 * cols);
  TableLeaves<T>{sums, bins, features, lows, widths, starts.data(), values[0]}.run();
  sums.expect([&](Index, Index k) {
    return sums(0, k) + sum_over(cols, [&](Index t) {
             Index leaf = t;
             for (Index q = 0; q < 3; ++q)
               leaf =
                   2 * leaf + ((bins[0][features[q][t]] + 256 - lows[q][t]) % 256 > widths[q][t]);
             return values(0, 2 * leaf + k);
           });
  });
}

TEST(Operation, SplitSlots) {
  on_each_instruction_set([] {
    const SplitSlots<uint8_t>::Cut cuts[] = {{0, 0, 250, 20}, {1, 0, 0, 1}, {1, 1, 2, 0}};
    Matrix<uint8_t> rows(3, 700);
    for (Index i = 0; i < 700; ++i) std::tie(rows[0][i], rows[1][i]) = std::pair(i % 256, i % 3);
    SplitSlots<uint8_t>{rows[2], rows.top(2), cuts}.run();
    for (Index i = 0; i < 700; ++i) {
      const bool right = i % 256 > 14 && i % 256 < 250;
      EXPECT_EQ(rows[2][i], right ? (i % 3 == 2 ? 1 : 3) : (i % 3 == 2 ? 2 : 0)) << i;
    }
  });
}

}  // namespace
}  // namespace askance
