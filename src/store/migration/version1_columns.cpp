#include "store/migration/version1.h"
#include "table/column_type.h"
#include "table/spelling.h"

namespace askance::version1 {

// Version 1 kept only a column's kind. Its conventions are left open, so that each later table
// shows its own, and its levels were compared letter for letter.
void migrate_columns(const Node& root) {
  for (const Node& column : root.child("table").items("columns")) {
    ColumnFormat format;
    const auto kind = column.get<std::string>("kind");
    format.layout = kind == "time" ? ValueLayout::kDateTime : ValueLayout::kDecimal;
    serialize(column.add("format").writer(), format);
    if (column.get<std::string>("left_out") != "ignored")
      column.child("format").set("kind", kind == "text" ? "category" : kind);
    column.set("unreadable", Index{0});
    column.set("exact_levels", true);
    if (!column.has("levels")) continue;
    auto literal = column.get<std::vector<std::string>>("levels");
    std::erase_if(literal, [](const std::string& level) { return !spells_missing(level); });
    column.child("format").set("literal", literal);
  }
}

}  // namespace askance::version1
