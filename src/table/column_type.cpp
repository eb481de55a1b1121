#include "table/column_type.h"

#include "askance/limits.h"
#include "store/archive.h"
#include "table/spelling.h"

namespace askance {
namespace {

const std::vector<std::string> kKindNames = {"number", "boolean", "category", "time", "text"};

}  // namespace

CellReader ColumnType::reader(const Column& column, const ColumnFormat& written) const {
  if (!is_category()) return {column, written};
  if (exact_levels) return {column, level_index};
  return {column, [this, written](const std::string& level) {
            const auto exact = level_index.find(level);
            if (exact != level_index.end()) return static_cast<double>(exact->second);
            const auto variant = folded_index.find(folded_level(level));
            if (variant != folded_index.end()) return static_cast<double>(variant->second);
            return is_missing(level, written) ? kMissing : static_cast<double>(levels.size());
          }};
}

void ColumnType::index_levels() {
  for (Index i = 0; i < std::ssize(levels); ++i) {
    level_index[levels[i]] = i;
    if (!exact_levels) folded_index.try_emplace(folded_level(levels[i]), i);
  }
}

void serialize(const Node& node, ColumnFormat& format) {
  node.choice("kind", format.kind, kKindNames);
  node.choice("layout", format.layout,
              {"decimal", "whole", "clock", "duration", "date", "date_time", "zoned_date_time"});
  node.field("decimal", format.decimal);
  require(format.decimal.empty() || format.decimal == "." || format.decimal == ",",
          "the model file is damaged: a decimal mark is neither a point nor a comma");
  node.choice("date_order", format.date_order, {"", "dmy", "mdy", "ymd"});
  node.field("unit", format.unit);
  node.field("missing", format.missing);
  node.field("literal", format.literal);
}

void ColumnType::serialize(const Node& node) {
  node.field("name", name);
  node.choice("kind", kind, kKindNames);
  node.field("left_out", left_out);
  node.bounded("gaps", gaps, 0, kMaxRows);
  node.bounded("unreadable", unreadable, 0, kMaxRows);
  askance::serialize(node.child("format"), format);
  require(!used() || format.kind == kind, "the model file is damaged: column '", name,
          "' is of no one kind");
  if (!used() || !is_category()) return;
  node.field("exact_levels", exact_levels);
  node.field("levels", levels);
  node.field("counts", counts);
  if (!node.loading()) return;
  index_levels();
  require(
      !levels.empty() && std::ssize(levels) <= limits::kCategoryLevels &&
          level_index.size() == levels.size() && counts.size() == levels.size() &&
          std::ranges::all_of(counts, [](Index count) { return count > 0 && count <= kMaxRows; }),
      "the model file is damaged: the levels of column '", name, "' do not add up");
}

}  // namespace askance
