#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_regressor(const Node& root) {
  const Node model = root.child("model");
  for (const Node& family : model.items("families")) {
    if (family.get<std::string>("kind") != "latent-variable deep GP") continue;
    for (const Node& member : family.items("copies")) migrate_deep_gp_member(member);
  }
  migrate_encoder(model.child("encoder"));
  for (const char* name : {"input_calibration", "interval_calibration", "surprise_calibration"})
    migrate_calibration(model, name);
}

}  // namespace askance::version1
