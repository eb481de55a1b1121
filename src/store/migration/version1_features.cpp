#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_features(const Node& root) {
  const Node table = root.child("table");
  table.move("filler", table, "imputer");
  table.move("flags_gaps", table, "flags_missing");
}

}  // namespace askance::version1
