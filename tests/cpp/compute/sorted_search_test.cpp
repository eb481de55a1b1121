#include "compute/sorted_search.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace askance {
namespace {

TEST(SortedSearch, AgreesWithLowerBound) {
  std::vector<int> sorted;
  std::vector<int> values;
  for (int value = -2; value < 43; ++value) values.push_back(value);
  for (int size = 1; size < 30; ++size) {
    sorted.push_back(size * size / 22);
    size_t calls = 0;
    count_below<int>(sorted, values, [&](size_t i, size_t below) {
      EXPECT_EQ(below, std::ranges::lower_bound(sorted, values[i]) - sorted.begin());
      ++calls;
    });
    EXPECT_EQ(calls, values.size());
  }
}

}  // namespace
}  // namespace askance
