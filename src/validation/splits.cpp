#include "validation/splits.h"

#include <algorithm>
#include <numeric>

namespace askance {
namespace {

// The latest rows lie between these quantiles. The very last are often slips or placeholders.
constexpr double kRecentFrom = 0.75;
constexpr double kRecentTo = 0.98;

std::vector<double> sorted_times(std::span<const double> times) {
  std::vector<double> sorted;
  std::ranges::copy_if(times, std::back_inserter(sorted),
                       [](double time) { return std::isfinite(time); });
  std::ranges::sort(sorted);
  return sorted;
}

double quantile_of(const std::vector<double>& sorted, double level) {
  return sorted[static_cast<size_t>(level * static_cast<double>(sorted.size() - 1))];
}

}  // namespace

std::vector<Split> group_splits(std::span<const uint64_t> keys, Index folds, Index held_out,
                                Random random) {
  const Index rows = std::ssize(keys);
  const bool one_group = std::ranges::adjacent_find(keys, std::not_equal_to()) == keys.end();
  std::vector<std::pair<uint64_t, Index>> hashed(rows);
  for (Index row = 0; row < rows; ++row)
    hashed[row] = {random.bits_at(one_group ? static_cast<uint64_t>(row) : keys[row]), row};
  std::ranges::sort(hashed);

  const Index wanted = std::min(folds * held_out, rows);
  std::vector<Index> fold_of_row(rows, -1);
  Index made = 0;
  for (Index k = 1, first = 0; k <= folds && first < rows; ++k) {
    Index end = std::max(k * wanted / folds, first + 1);
    const auto in_group = [&] { return end < rows && hashed[end].first == hashed[end - 1].first; };
    while (in_group()) ++end;
    // The last group is left to train on.
    if (first == 0 && end == rows) {
      for (--end; end > 0 && in_group();) --end;
    }
    for (; first < end; ++first) fold_of_row[hashed[first].second] = made;
    made += end > 0 ? 1 : 0;
  }
  std::vector<Split> splits(made);
  for (const Index row : random.fork(0).choose(rows, rows)) {
    for (Index k = 0; k < made; ++k)
      (fold_of_row[row] == k ? splits[k].held_out : splits[k].training).push_back(row);
  }
  return splits;
}

std::vector<Split> backtests(std::span<const double> times, std::span<const double> origins,
                             Random random) {
  const std::vector<double> sorted = sorted_times(times);
  const std::vector<Index> order = random.choose(std::ssize(times), std::ssize(times));
  std::vector<Split> splits;
  for (size_t k = 0; k < origins.size() && !sorted.empty(); ++k) {
    const double origin = quantile_of(sorted, origins[k]);
    const double end = k + 1 < origins.size() ? quantile_of(sorted, origins[k + 1]) : sorted.back();
    Split split;
    for (const Index row : order) {
      if (!std::isfinite(times[row]) || times[row] <= origin) {
        split.training.push_back(row);
      } else if (times[row] <= end) {
        split.held_out.push_back(row);
      }
    }
    if (!split.held_out.empty()) splits.push_back(std::move(split));
  }
  return splits;
}

std::vector<Split> entity_splits(const std::vector<std::vector<uint64_t>>& entities, Index count,
                                 double share, Random random) {
  if (entities.empty()) return {};
  const Index rows = std::ssize(entities[0]);
  const auto each = static_cast<Index>(share * static_cast<double>(rows)) / std::ssize(entities);
  std::vector<std::vector<bool>> held_out(count, std::vector<bool>(rows));
  for (Index e = 0; e < std::ssize(entities); ++e) {
    const std::vector<Split> own = group_splits(entities[e], count, each, random.fork(e + 1));
    for (size_t k = 0; k < own.size(); ++k) {
      // One entity that has most of the rows would leave nothing to learn from.
      if (3 * std::ssize(own[k].held_out) > rows) continue;
      for (const Index row : own[k].held_out) held_out[k][row] = true;
    }
  }
  std::vector<Split> splits;
  for (const std::vector<bool>& marks : held_out) {
    Split split;
    for (const Index row : random.fork(0).choose(rows, rows))
      (marks[row] ? split.held_out : split.training).push_back(row);
    if (!split.held_out.empty() && split.held_out.size() <= split.training.size())
      splits.push_back(std::move(split));
  }
  return splits;
}

Split split_within(std::span<const Index> rows, std::span<const uint64_t> keys, Index held_out,
                   Random random) {
  std::vector<uint64_t> own(rows.size());
  std::ranges::transform(rows, own.begin(), [&](Index row) { return keys[row]; });
  Split split = group_splits(own, 1, held_out, random).at(0);
  for (std::vector<Index>* side : {&split.training, &split.held_out}) {
    for (Index& position : *side) position = rows[position];
  }
  return split;
}

std::vector<Index> resample(std::span<const Index> rows, std::span<const double> weights,
                            Index count, Random random) {
  if (std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end())
    return {rows.begin(), rows.end()};
  const double stride =
      std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(count);
  const double offset = random.uniform();
  std::vector<Index> drawn(count);
  size_t position = 0;
  double reached = weights[0];
  for (Index draw = 0; draw < count; ++draw) {
    while (reached < (static_cast<double>(draw) + offset) * stride && position + 1 < rows.size())
      reached += weights[++position];
    drawn[random.permuted(draw, count)] = rows[position];
  }
  return drawn;
}

double recent_span(std::span<const double> times) {
  const std::vector<double> sorted = sorted_times(times);
  // Every row has the time at which it was recorded, give or take a few gaps.
  if (sorted.empty() || 10 * sorted.size() < 8 * times.size()) return INFINITY;
  const double span = quantile_of(sorted, kRecentTo) - quantile_of(sorted, kRecentFrom);
  return span > 0 ? span : INFINITY;
}

}  // namespace askance
