#include "compute/tree_rows.h"

#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(BestCut) {
  const Index count = cols * BestCut<T>::kBatch;
  const Window<T> best(1, 2), candidates(1, 4 * count, 0, 2), total(1, 4, 1.5, 2);
  BestCut<T>{best[0], candidates[0], count, total[0], 0.25, 0.5}.run();
  const auto score = [&](Index i) {
    const auto side = [&](double whole, double sign) {
      const auto sum = [&](Index k) {
        return whole * total(0, k) + sign * candidates(0, 4 * i + k);
      };
      return sum(3) < 0.5 ? -1e9
                          : sum_over(3, [&](Index k) { return sum(k) * sum(k); }) / (sum(3) + 0.25);
    };
    return std::max(side(0, 1) + side(1, -1), 0.0);
  };
  Index chosen = 0;
  for (Index i = 0; i < count; ++i) chosen = score(i) > score(chosen) ? i : chosen;
  best.expect([&](Index, Index c) { return c == 0 ? score(chosen) : static_cast<double>(chosen); });
}

}  // namespace
}  // namespace askance
