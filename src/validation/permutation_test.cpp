#include "validation/permutation_test.h"

#include <numeric>
#include <unordered_map>

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "validation/calibrator.h"

namespace askance {
namespace {

constexpr Index kPermutations = 1999;
// Permutations that tie exactly can differ by this much rounding.
constexpr double kTie = 1e-3;

// Appends the number of each row's group, counting on from `sizes`.
void number_groups(std::vector<Index>& groups, std::vector<float>& sizes,
                   std::span<const uint64_t> keys) {
  std::unordered_map<uint64_t, Index> known;
  for (const uint64_t key : keys) {
    const auto [entry, added] = known.try_emplace(key, std::ssize(sizes));
    if (added) sizes.push_back(0);
    ++sizes[groups.emplace_back(entry->second)];
  }
}

}  // namespace

PermutationTest::PermutationTest(std::span<const uint64_t> first, std::span<const uint64_t> second,
                                 Index tests, Random random, ThreadPool& pool)
    : weights_(std::ssize(first) + std::ssize(second), 1 + kPermutations),
      statistics_(tests, weights_.cols) {
  std::vector<Index> groups;
  std::vector<float> sizes;
  number_groups(groups, sizes, first);
  const Index first_groups = std::ssize(sizes);
  number_groups(groups, sizes, second);
  pool.for_ranges(weights_.cols, 16, [&](Index start, Index count) {
    const View<float> block = scratch<float>(count, weights_.rows);
    const std::span<float> in_first = scratch<float>(1, std::ssize(sizes)).span();
    for (Index s = 0; s < count; ++s) {
      Random own = random.fork(start + s);
      std::fill(std::fill_n(in_first.begin(), first_groups, 1.F), in_first.end(), 0.F);
      for (Index g = std::ssize(sizes) - 1; g > 0 && start + s > 0; --g)
        std::swap(in_first[g], in_first[own.below(g + 1)]);
      const float rows = std::inner_product(sizes.begin(), sizes.end(), in_first.begin(), 0.F);
      const float sides[] = {1 / (static_cast<float>(weights_.rows) - rows), -1 / rows};
      for (Index i = 0; i < weights_.rows; ++i)
        block[s][i] = sides[in_first[groups[i]] > 0 ? 1 : 0];
    }
    transpose(weights_.col_range(start, count), block);
  });
}

void PermutationTest::measure(Index test, View<float> description) const {
  const ScratchScope scope;
  for (Index r = 0; r < description.rows; ++r) {
    const float shift = -description[r][0];  // leaves exact zeros in a row that is constant
    AffineRows<float>{description.row(r), description.row(r), nullptr, &shift}.run();
  }
  const View<float> out = statistics_.row(test);
  const View<float> differences = scratch<float>(description.rows, weights_.cols);
  multiply<float>(differences, description, weights_);
  ColumnDots<float>{out[0], differences, differences}.run();
  const double mean_square = dot<float>(out) / static_cast<double>(out.cols);
  for (float& value : out.span()) value = std::sqrt(value);
  const double mean = dot<float>(out) / static_cast<double>(out.cols);
  const double deviation =
      std::sqrt(std::max(mean_square - mean * mean, 1e-4 * mean_square)) + 1e-30;
  for (float& value : out.span()) value = static_cast<float>((value - mean) / deviation);
}

std::vector<double> PermutationTest::p_values() const {
  std::vector<double> largest(kPermutations, -INFINITY);
  for (Index test = 0; test < statistics_.rows; ++test) {
    for (Index s = 0; s < kPermutations; ++s)
      largest[s] = std::max<double>(largest[s], statistics_[test][1 + s]);
  }
  const Calibrator ranks(std::move(largest));
  std::vector<double> out(statistics_.rows);
  for (Index test = 0; test < statistics_.rows; ++test)
    out[test] = ranks.p_value(statistic(test) - kTie);
  return out;
}

}  // namespace askance
