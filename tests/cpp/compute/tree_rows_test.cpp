#include "compute/tree_rows.h"

#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(CutGains) {
  const Index count = cols * CutGains<T>::kBatch;
    const Window<T> gains(1, count), candidates(1, 4 * count, 0, 2), total(1, 4, 1.5, 2);
    CutGains<T>{gains, candidates[0], total[0], 0.25, 0.5}.run();
    gains.expect([&](Index, Index i) {
      const auto explained = [&](double whole, double left) {
        const auto sum = [&](Index k) { return whole * total(0, k) + left * candidates(0, 4 * i + k); };
        const double squares = sum_over(3, [&](Index k) { return sum(k) * sum(k); });
        return sum(3) < 0.5 ? -1e9 : squares / (sum(3) + 0.25);
      };
      return std::max(explained(0, 1) + explained(1, -1) - explained(1, 0), 0.0) +
             gains(0, i);
    });
}

}  // namespace
}  // namespace askance
