#include "check/dependency.h"

namespace askance::checking {
namespace {

// Pairs of rows that share a determinant's value screen it for all dependents at once.
constexpr Index kPairs = 1024, kMinPairs = 10;
// Cohen's kappa of those pairs, below which no dependency is fitted.
constexpr double kMinKappa = 0.1;
constexpr double kMinTrust = 0.3, kMinTrustForGaps = 0.005;
// Bounds on work: the determinants fitted for a column, and how far away they may be.
constexpr Index kDeterminants = 4, kWindow = 64;

using RowPairs = std::vector<std::pair<int32_t, int32_t>>;

RowPairs pairs_sharing(const std::vector<int32_t>& levels, Index level_count,
                       const std::vector<Index>& order) {
  RowPairs pairs;
  std::vector<int32_t> last(level_count, -1);
  for (const Index row : order) {
    if (levels[row] < 0) continue;
    const int32_t earlier = std::exchange(last[levels[row]], static_cast<int32_t>(row));
    if (earlier >= 0) pairs.emplace_back(earlier, row);
    if (std::ssize(pairs) == kPairs) break;
  }
  return pairs;
}

// The share of the pairs with two values whose values agree, or NaN if they are too few.
double agreement(const RowPairs& pairs, const std::vector<int32_t>& levels) {
  Index agreeing = 0, compared = 0;
  for (const auto& [a, b] : pairs) {
    const bool both = levels[a] >= 0 && levels[b] >= 0;
    compared += both ? 1 : 0;
    agreeing += both && levels[a] == levels[b] ? 1 : 0;
  }
  return compared < kMinPairs ? NAN
                              : static_cast<double>(agreeing) / static_cast<double>(compared + 2);
}

double chance_agreement(const std::vector<int32_t>& levels, Index level_count, Index rows) {
  std::vector<int32_t> counts(level_count);
  double pairs = 0, total = 0;
  for (Index row = 0; row < rows; ++row) {
    if (levels[row] < 0) continue;
    pairs += counts[levels[row]]++;
    ++total;
  }
  return pairs / std::max(total * (total - 1) / 2, 1.0);
}

}  // namespace

std::vector<Dependency> find_dependencies(const Sheet& sheet, const Profiles& profiles, double dirt,
                                          Random random, ThreadPool& pool) {
  const Index width = sheet.width();
  const std::vector<Index> order = random.choose(sheet.usual_rows(), sheet.usual_rows());
  std::vector<RowPairs> pairs(width);
  pool.for_each(width, [&](Index c) {
    pairs[c] = pairs_sharing(sheet.columns[c].levels, profiles[c].vocabulary().size(), order);
  });

  std::vector<std::vector<Dependency>> found(width);
  pool.for_each(width, [&](Index dependent) {
    const std::vector<int32_t>& levels = sheet.columns[dependent].levels;
    const double chance =
        chance_agreement(levels, profiles[dependent].vocabulary().size(), sheet.usual_rows());
    std::vector<std::pair<double, Index>> candidates;
    for (Index c = std::max<Index>(dependent - kWindow, 0);
         c < std::min(dependent + kWindow, width); ++c) {
      if (c == dependent || chance == 1) continue;
      const double kappa = (agreement(pairs[c], levels) - chance) / (1 - chance);
      // A determinant whose values seldom repeat has little to say, however exact it is.
      const double reach = static_cast<double>(pairs[c].size()) /
                           static_cast<double>(std::min(kPairs, sheet.usual_rows()));
      if (kappa > kMinKappa) candidates.emplace_back(-kappa * (1 + reach), c);
    }
    const bool has_gaps = std::ranges::count(levels, kGap) > 0;
    std::ranges::sort(candidates);
    if (std::ssize(candidates) > kDeterminants) candidates.resize(kDeterminants);
    for (const auto& [score, determinant] : candidates) {
      Dependency dependency(determinant, dependent, sheet, profiles, dirt);
      if (dependency.trust() > (has_gaps ? kMinTrustForGaps : kMinTrust))
        found[dependent].push_back(std::move(dependency));
    }
  });
  std::vector<Dependency> all;
  for (std::vector<Dependency>& some : found) std::ranges::move(some, std::back_inserter(all));
  return all;
}

}  // namespace askance::checking
