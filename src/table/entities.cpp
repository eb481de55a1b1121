#include "table/entities.h"

#include <cmath>

namespace askance {
namespace {

// Fewer are kinds of thing, such as months, of which there will be no new one.
constexpr Index kMinMembers = 13;
// Where more rows than this are the only one of their entity, random folds hold new ones as it is.
constexpr double kMaxLoneShare = 0.2;
// Each entity takes a part of the rows that are held out to learn about them.
constexpr size_t kCategories = 4;
constexpr size_t kCandidates = 24;
constexpr size_t kTraits = 4;
// Rows that share some traits must share another this many times as often as other rows do, and all
// of them together this many times as often as independent columns would.
constexpr double kMinLift = 2;
constexpr double kMinTotalLift = 20;

// How an entity divides the rows.
struct Partition {
  Partition(Entity columns, In<double> cells) : entity(std::move(columns)) {
    std::vector<uint64_t> keys(cells.cols);
    entity_keys(keys.data(), entity, cells);
    std::ranges::sort(keys);
    const auto rows = static_cast<double>(keys.size());
    for (auto first = keys.begin(), end = first; first != keys.end(); first = end) {
      end = std::find_if(first, keys.end(), [&](uint64_t key) { return key != *first; });
      const auto size = static_cast<double>(end - first);
      ++members;
      lone_share += size == 1 ? 1 / rows : 0;
      agreement += size * (size - 1) / (rows * rows);
    }
  }

  bool repeats() const { return lone_share <= kMaxLoneShare; }

  Entity entity;
  Index members = 0;
  double lone_share = 0;
  double agreement = 0;  // the chance that two rows are of the same member
};

// Starts from the most varied column that repeats, and adds those that go with it far beyond
// chance.
Entity find_traits(std::vector<Partition> columns, In<double> cells) {
  std::erase_if(columns, [](const Partition& p) { return !p.repeats() || p.members < 2; });
  if (columns.empty()) return {};
  std::ranges::stable_sort(columns, {}, &Partition::agreement);
  if (columns.size() > kCandidates) columns.erase(columns.begin() + kCandidates, columns.end());
  Partition found = columns[0];
  double total_lift = 1;
  while (found.entity.size() < kTraits) {
    double best_lift = 0;
    Partition best = found;
    for (const Partition& column : columns) {
      if (std::ranges::count(found.entity, column.entity[0]) > 0) continue;
      Entity wider = found.entity;
      wider.push_back(column.entity[0]);
      const Partition joint(wider, cells);
      const double lift = joint.agreement / (found.agreement * column.agreement);
      if (joint.repeats() && lift > best_lift) std::tie(best, best_lift) = std::pair(joint, lift);
    }
    if (best_lift < kMinLift) break;
    found = best;
    total_lift *= best_lift;
  }
  return total_lift >= kMinTotalLift && found.members >= kMinMembers ? found.entity : Entity();
}

}  // namespace

// Cells are rounded to float, so that a table's float32 copy has the same entities.
void entity_keys(uint64_t* keys, const Entity& entity, In<double> cells) {
  for (Index i = 0; i < cells.cols; ++i) {
    keys[i] = 0;
    for (const Index u : entity) {
      const auto cell = static_cast<float>(std::clamp(cells[u][i], -1e38, 1e38)) + 0.F;
      keys[i] = Random(keys[i]).bits_at(std::isnan(cell) ? ~0U : std::bit_cast<uint32_t>(cell));
    }
  }
}

std::vector<Entity> find_entities(const Schema& schema, In<double> cells, bool by_traits) {
  std::vector<Partition> categories;
  std::vector<Partition> traits;
  for (Index u = 0; u < schema.used_count(); ++u) {
    const ColumnModel& column = schema.used_column(u);
    if (std::ssize(column.levels) >= kMinMembers) {
      categories.emplace_back(Entity{u}, cells);
      if (!categories.back().repeats()) categories.pop_back();
    } else if (by_traits && column.kind != ColumnKind::kTime && traits.size() < 8 * kCandidates) {
      traits.emplace_back(Entity{u}, cells);
    }
  }
  std::ranges::stable_sort(categories, std::greater(), &Partition::members);
  std::vector<Entity> entities;
  for (size_t c = 0; c < std::min(categories.size(), kCategories); ++c)
    entities.push_back(categories[c].entity);
  if (Entity found = find_traits(std::move(traits), cells); !found.empty())
    entities.push_back(std::move(found));
  return entities;
}

}  // namespace askance
