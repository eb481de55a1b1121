#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_features(const Node& root) {
  const Node table = root.child("table");
  table.move("filler", table, "imputer");
  table.child("imputer").set("rows_a_donor", Index{1});
  table.child("imputer").set("clip", 6.0);
  table.move("flags_gaps", table, "flags_missing");
  for (const Node& column : table.items("columns")) {
    column.set("cycle_radius", 0.25);
    column.set("grace", 5 * 365.25 * 86400);
    if (!column.has("effects")) continue;
    const bool few = column.get<std::vector<std::string>>("levels").size() <= 32;
    const bool encoded = !column.get<std::vector<double>>("effects").empty();
    column.set<std::string>("coding", few ? "one-hot" : encoded ? "target encoding" : "signs");
    column.set<Index>("signs", 32);
    column.move("effects", column, "target_means");
  }
}

}  // namespace askance::version1
