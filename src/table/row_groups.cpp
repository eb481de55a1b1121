#include "table/row_groups.h"

#include <numeric>

#include "compute/require.h"
#include "validation/splits.h"

namespace askance {
namespace {

constexpr Index kTile = 256;
// Copies are chance if independent columns would give this share of them. It is well below one,
// since real columns depend on each other, which makes repeats likelier.
constexpr double kChanceShare = 0.02;
// No join or repeated upload makes one row this share of a table, and a few rows more.
constexpr double kMaxCopiedShare = 0.05;
constexpr double kFewCopies = 10;
// The commonest row of a heavy tail has this many times the copies of a typical one.
constexpr Index kHeavyTail = 50;
// Enough rows to tell a common value from a rare one.
constexpr Index kFrequencySample = 20'000;

uint64_t mixed(uint64_t key, double cell) {
  const auto bits = std::bit_cast<uint64_t>(cell);
  const uint64_t product = (key ^ bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

// Multiplies each chance by the share of `sample` that has the same cell.
void multiply_by_shares(std::vector<double>& chances, const std::vector<double>& cells,
                        const std::vector<double>& sample) {
  std::unordered_map<uint64_t, double> counts;
  for (const double cell : sample) ++counts[std::bit_cast<uint64_t>(cell)];
  for (size_t i = 0; i < cells.size(); ++i) {
    chances[i] *= std::max(counts[std::bit_cast<uint64_t>(cells[i])], 1.0) /
                  static_cast<double>(sample.size());
  }
}

// For each of `rows`, its probability if the columns were independent.
std::vector<double> chances_of(const std::vector<Index>& rows, const MatchedTable& table,
                               std::span<const float> target) {
  const std::vector<Index> sample = Random().choose(kFrequencySample, table.rows());
  std::vector<double> chances(rows.size(), 1);
  for (Index u = 0; u < table.columns(); ++u)
    multiply_by_shares(chances, table.column(u, rows), table.column(u, sample));
  const auto targets_of = [&](const std::vector<Index>& picks) {
    std::vector<double> out(picks.size());
    std::ranges::transform(picks, out.begin(), [&](Index row) { return target[row]; });
    return out;
  };
  if (!target.empty()) multiply_by_shares(chances, targets_of(rows), targets_of(sample));
  return chances;
}

using Run = std::span<const std::pair<uint64_t, Index>>;

// Where most rows are repeats and their counts have a heavy tail, as in a log, they are draws from
// a few likely rows. A join repeats each row about as often as the next.
bool repeats_by_nature(const std::vector<Run>& runs, Index rows) {
  std::vector<Index> counts;
  for (const Run& run : runs) counts.push_back(std::ssize(run));
  counts.resize(
      counts.size() + static_cast<size_t>(rows - std::reduce(counts.begin(), counts.end())), 1);
  if (2 * std::ssize(counts) >= rows) return false;
  std::ranges::sort(counts);
  return counts.back() > kHeavyTail * counts[counts.size() / 2];
}

}  // namespace

void hash_rows(uint64_t* keys, In<double> cells) {
  std::fill_n(keys, cells.cols, 0);
  for (Index u = 0; u < cells.rows; ++u) {
    const double* row = cells[u];
    for (Index i = 0; i < cells.cols; ++i) keys[i] = mixed(keys[i], row[i]);
  }
}

std::vector<uint64_t> group_keys(const MatchedTable& table, std::span<const float> target,
                                 std::span<const Index> groups, ThreadPool& pool) {
  const Index rows = table.rows();
  require(groups.empty() || std::ssize(groups) == rows, "there are ", groups.size(), " groups for ",
          rows, " rows");
  std::vector<std::pair<uint64_t, Index>> sorted(rows);
  pool.for_ranges(rows, kTile, [&](Index first, Index count) {
    uint64_t hashes[kTile];
    hash_rows(hashes, table.cells(first, count));
    for (Index row = first; row < first + count; ++row)
      sorted[row] = {mixed(hashes[row - first], target.empty() ? 0 : target[row]), row};
  });
  std::ranges::sort(sorted);

  // A row is a group of its own, and is known by its position, unless it has true copies.
  std::vector<uint64_t> keys(rows);
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<Run> runs;
  std::vector<Index> repeated;
  for (Index first = 0, end = 0; first < rows; first = end) {
    while (end < rows && sorted[end].first == sorted[first].first) ++end;
    if (end - first == 1) continue;
    runs.push_back(std::span(sorted).subspan(first, end - first));
    repeated.push_back(sorted[first].second);
  }
  if (repeats_by_nature(runs, rows)) runs.clear();
  const std::vector<double> chances =
      runs.empty() ? std::vector<double>() : chances_of(repeated, table, target);
  for (size_t r = 0; r < runs.size(); ++r) {
    const auto copies = static_cast<double>(runs[r].size() - 1);
    if (chances[r] * static_cast<double>(rows) >= kChanceShare * copies ||
        copies > kMaxCopiedShare * static_cast<double>(rows) + kFewCopies)
      continue;
    for (const auto& [hash, row] : runs[r]) keys[row] = static_cast<uint64_t>(repeated[r]);
  }
  for (Index row = 0; row < std::ssize(groups); ++row) {
    if (groups[row] >= 0) keys[row] = ~static_cast<uint64_t>(groups[row]);
  }
  return keys;
}

std::vector<bool> could_recur(const MatchedTable& table, const std::vector<Index>& rows) {
  std::vector<bool> out;
  for (const double chance : chances_of(rows, table, {}))
    out.push_back(chance * static_cast<double>(table.rows()) >= kChanceShare);
  return out;
}

Index ordering_column(const Schema& schema, const MatchedTable& table) {
  const std::vector<Index> sample = Random().choose(kFrequencySample, table.rows());
  Index best = -1;
  double shortest = INFINITY;
  for (Index u = 0; u < schema.used_count(); ++u) {
    if (schema.used_column(u).kind != ColumnKind::kTime) continue;
    const double span = recent_span(table.column(u, sample));
    if (span < shortest) std::tie(best, shortest) = std::pair(u, span);
  }
  return best;
}

}  // namespace askance
