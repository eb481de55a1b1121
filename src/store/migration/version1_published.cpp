#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_published_model(const Node& /*root*/, const std::string& /*kind*/) {}

void migrate_deep_gp_member(const Node& /*member*/) {}

}  // namespace askance::version1
