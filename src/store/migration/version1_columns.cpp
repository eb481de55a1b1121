#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_columns(const Node& /*root*/) {}

}  // namespace askance::version1
