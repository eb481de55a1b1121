#include "compute/optimiser_rows.h"

#include "window.h"

namespace askance {
namespace {

OPERATION_TEST(AdamUpdate) {
  for (const bool anchored : {false, true}) {
    const Window<T> values(rows, cols), first(rows, cols), second(rows, cols, 0.1, 2);
    const Window<T> g(rows, cols), anchors(rows, cols);
    AdamUpdate<T>{values, first, second, g,    anchored ? In<T>(anchors) : In<T>(), 2, 0.75,
                  0.875,  0.5,   0.125,  0.625}
        .run();
    const auto m = [&](Index r, Index c) { return 0.75 * first(r, c) + 0.25 * 2 * g(r, c); };
    const auto v = [&](Index r, Index c) {
      return 0.875 * second(r, c) + 0.125 * std::pow(2 * g(r, c), 2);
    };
    first.expect(m);
    second.expect(v);
    values.expect([&](Index r, Index c) {
      return 0.625 * values(r, c) + 0.5 * m(r, c) / (std::sqrt(v(r, c)) + 0.125) +
             (anchored ? 0.375 * anchors(r, c) : 0);
    });
  }
}

OPERATION_TEST(DrainInto) {
  const Window<T> sum(1, cols), parts(rows, cols);
  DrainInto<T>{sum, parts}.run();
  sum.expect([&](Index, Index c) { return sum_over(rows, [&](Index r) { return parts(r, c); }); });
  parts.expect([](Index, Index) { return 0; });
}

}  // namespace
}  // namespace askance
