#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_published_model(const Node& /*root*/, const std::string& /*kind*/) {}

}  // namespace askance::version1
