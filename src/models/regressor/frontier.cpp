#include "models/regressor/frontier.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kTile = 256;
constexpr Index kMaxLoadedEntities = 32;  // the bits of `Departure::unseen`
// No trend is worth carrying further, and a slipped date must not overflow a prediction.
constexpr double kMaxHorizon = 10;

}  // namespace

Frontier::Frontier(Index time_column, std::vector<Entity> entities) : time_column_(time_column) {
  for (Entity& entity : entities) entities_.push_back({std::move(entity), {}});
}

Frontier::Marks Frontier::marks_of(In<double> cells) const {
  Marks marks;
  if (time_column_ >= 0) marks.times.assign(cells[time_column_], cells[time_column_] + cells.cols);
  for (const Known& known : entities_)
    entity_keys(marks.keys.emplace_back(cells.cols).data(), known.entity, cells);
  return marks;
}

Frontier::Marks Frontier::marks_of(const MatchedTable& table, ThreadPool& pool) const {
  Marks marks{time_column_ >= 0 ? table.column(time_column_) : std::vector<double>(),
              {entities_.size(), std::vector<uint64_t>(entities_.empty() ? 0 : table.rows())}};
  pool.for_ranges(entities_.empty() ? 0 : table.rows(), kTile, [&](Index first, Index count) {
    const View<double> cells = table.cells(first, count);
    for (Index e = 0; e < entities(); ++e)
      entity_keys(&marks.keys[e][first], entities_[e].entity, cells);
  });
  return marks;
}

Frontier Frontier::of_rows(const Marks& marks, std::span<const Index> rows) const {
  Frontier out = *this;
  for (Index e = 0; e < entities(); ++e) {
    std::vector<uint64_t>& keys = out.entities_[e].keys;
    keys.resize(rows.size());
    std::ranges::transform(rows, keys.begin(), [&](Index row) { return marks.keys[e][row]; });
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    keys.shrink_to_fit();
  }
  std::vector<double> times = marks.times;
  std::erase_if(times, [](double time) { return std::isnan(time); });
  if (times.empty()) return out;
  // A few rows that lie far from the rest have slipped dates or placeholders.
  std::ranges::sort(times);
  const double late = times[times.size() - 1 - times.size() / 100];
  out.range_ = std::max(late - times[times.size() / 100], 1e-6);
  out.latest_ = times[0];
  for (const Index row : rows) {
    if (marks.times[row] <= late + out.range_ / 4)
      out.latest_ = std::max(out.latest_, marks.times[row]);
  }
  return out;
}

Departure Frontier::departure(const Marks& marks, Index row) const {
  Departure out;
  if (!marks.times.empty() && marks.times[row] > latest_)
    out.horizon = std::min(horizon_of(marks.times[row]), kMaxHorizon);
  for (Index e = 0; e < entities(); ++e) {
    if (!std::ranges::binary_search(entities_[e].keys, marks.keys[e][row])) out.unseen |= 1U << e;
  }
  return out;
}

std::span<Departure> Frontier::departures(In<double> cells) const {
  const Marks marks = marks_of(cells);
  const std::span<Departure> out = scratch_records<Departure>(cells.cols);
  for (Index i = 0; i < cells.cols; ++i) out[i] = departure(marks, i);
  return out;
}

void Frontier::serialize(const Node& node, Index columns) {
  node.bounded("time_column", time_column_, -1, columns - 1);
  node.field("latest", latest_);
  node.bounded("range", range_, 1e-6, 1e300);
  node.list("entities", entities_, kMaxLoadedEntities, [&](const Node& item, Known& known) {
    item.field("columns", known.entity);
    item.field("keys", known.keys);
    for (const Index u : known.entity) require_between("an entity's column", u, 0, columns - 1);
    require(std::ranges::is_sorted(known.keys) && std::ssize(known.entity) <= columns,
            "the model file is damaged: its entities are not in order");
  });
}

}  // namespace askance
