#include "table/column_type.h"

#include "askance/limits.h"
#include "store/archive.h"

namespace askance {

CellReader ColumnType::reader(const Column& column) const {
  return is_category() ? CellReader(column, level_index) : CellReader(column);
}

void ColumnType::serialize(const Node& node) {
  node.field("name", name);
  node.choice("kind", kind, {"number", "boolean", "category", "time", "text"});
  node.field("left_out", left_out);
  node.bounded("gaps", gaps, 0, kMaxRows);
  if (!used() || !is_category()) return;
  node.field("levels", levels);
  node.field("counts", counts);
  if (!node.loading()) return;
  for (Index i = 0; i < std::ssize(levels); ++i) level_index[levels[i]] = i;
  require(
      !levels.empty() && std::ssize(levels) <= limits::kCategoryLevels &&
          level_index.size() == levels.size() && counts.size() == levels.size() &&
          std::ranges::all_of(counts, [](Index count) { return count > 0 && count <= kMaxRows; }),
      "the model file is damaged: the levels of column '", name, "' do not add up");
}

}  // namespace askance
