#include "tasks/novelty.h"

namespace askance {
namespace {

constexpr double kSeldom = 0.005;

}  // namespace

Novelty::Novelty(const Schema& schema) : schema_(&schema) {
  const auto seldom = [&](Index rows) {
    return rows <= 1 || static_cast<double>(rows) <= kSeldom * static_cast<double>(schema.rows());
  };
  Index lone_gaps = 0;
  Index lone_changes = 0;
  for (Index u = 0; u < schema.used_count(); ++u) {
    const ColumnModel& column = schema.used_column(u);
    lone_gaps += column.gaps == 1 ? 1 : 0;
    lone_changes += column.differing == 1 ? 1 : 0;
    watch_levels_.push_back(seldom(std::ranges::count(column.counts, 1)));
  }
  watch_gaps_ = seldom(lone_gaps);
  watch_constants_ = seldom(lone_changes);
}

bool Novelty::is_new_value(const ColumnModel& column, double cell, Index self) {
  if (!column.is_category()) return column.standardise(cell) != 0;
  const auto level = static_cast<size_t>(cell);
  return level == column.counts.size() || column.counts[level] <= self;
}

}  // namespace askance
