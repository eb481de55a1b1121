#include "compute/shepard_rows.h"

#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(ShepardSums) {
  const Window<T> totals(1, 3), sums(1, 3), similarities(3, cols, 0, 1), values(1, cols);
  ShepardSums<T>{totals[0], sums[0], similarities, values[0], 2}.run();
  const auto weight = [&](Index r, Index c) { return std::pow(2 - similarities(r, c), -4); };
  totals.expect([&](Index, Index r) {
    return totals(0, r) + sum_over(cols, [&](Index c) { return weight(r, c); });
  });
  sums.expect([&](Index, Index r) {
    return sums(0, r) + sum_over(cols, [&](Index c) { return weight(r, c) * values(0, c); });
  });
}

}  // namespace
}  // namespace askance
