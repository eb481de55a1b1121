#include "models/regressor/recurrence.h"

#include "compute/random.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kTile = 256;
// Fewer repeated rows than this are slips, and with a lower chance equal cells do not mean the same
// record.
constexpr double kMinRepeated = 30;
constexpr double kMinChance = 0.8;
// Bounds the model's size.
constexpr Index kMaxRecords = 100'000;

// Saved models hold these keys, so this must never change.
uint64_t record_key(In<double> cells, Index i) {
  uint64_t key = 0;
  for (Index r = 0; r < cells.rows; ++r)
    key = Random(key).bits_at(std::isnan(cells[r][i]) ? 1 : std::bit_cast<uint64_t>(cells[r][i]));
  return key;
}

struct Record {
  uint64_t key;
  double target;
  Index rows;
};

}  // namespace

Recurrence::Recurrence(const WordedTable& table, std::span<const double> standardised,
                       std::span<const uint64_t> groups, ThreadPool& pool) {
  std::vector<std::pair<uint64_t, Index>> sorted(table.rows());
  pool.for_ranges(table.rows(), kTile, [&](Index first, Index count) {
    const View<double> cells = table.cells(first, count);
    for (Index i = 0; i < count; ++i) sorted[first + i] = {record_key(cells, i), first + i};
  });
  std::ranges::sort(sorted);
  std::vector<double> targets(standardised.begin(), standardised.end());
  std::ranges::sort(targets);
  std::vector<Record> records;
  double repeated = 0;
  double copied = 0;
  for (auto first = sorted.begin(), end = first; first != sorted.end(); first = end) {
    const double target = standardised[first->second];
    const auto agrees = [&](const auto& row) { return standardised[row.second] == target; };
    end = std::find_if(first, sorted.end(),
                       [&](const auto& row) { return row.first != first->first; });
    if (std::all_of(first, end, agrees)) records.push_back({first->first, target, end - first});
    if (end - first == 1) continue;
    // Did a record's first row foretell its second? As in Cohen's kappa, that counts only as far as
    // any other row would not have, since most targets may be one value.
    const auto [low, high] = std::equal_range(targets.begin(), targets.end(), target);
    const double luck = static_cast<double>(high - low) / static_cast<double>(targets.size());
    repeated += 1 - luck;
    copied += (agrees(first[1]) && groups[first[1].second] == groups[first->second] ? 1 : 0) - luck;
  }
  chance_ = (std::max(copied, 0.0) + 1) / (repeated + 2);
  if (repeated < kMinRepeated || chance_ < kMinChance) return;
  std::ranges::stable_sort(records, std::greater(), &Record::rows);
  records.resize(std::min(std::ssize(records), kMaxRecords));
  std::ranges::sort(records, {}, &Record::key);
  for (const Record& record : records) {
    keys_.push_back(record.key);
    targets_.push_back(record.target);
  }
}

void Recurrence::apply(const Prediction& out, In<double> cells) const {
  const Mixture<double>& m = out.mixture;
  const Index last = m.components() - 1;
  for (Index i = 0; i < cells.cols && !keys_.empty(); ++i) {
    const uint64_t key = record_key(cells, i);
    const auto found = std::ranges::lower_bound(keys_, key);
    const bool known = found != keys_.end() && *found == key;
    m.weights[last][i] = known ? chance_ : 0;
    m.means[last][i] = known ? targets_[found - keys_.begin()] : m.means[0][i];
    m.variances[last][i] = known ? kSpikeVariance : m.variances[0][i];
    if (!known) continue;
    for (Index c = 0; c < last; ++c) m.weights[c][i] *= 1 - chance_;
    out.model_variance[i] *= 1 - chance_;
  }
}

void Recurrence::serialize(const Node& node) {
  node.field("keys", keys_);
  node.field("targets", targets_);
  node.bounded("chance", chance_, 0, 1);
  require(keys_.size() == targets_.size() && std::ranges::is_sorted(keys_),
          "the model file is damaged: its recurring records do not add up");
}

}  // namespace askance
