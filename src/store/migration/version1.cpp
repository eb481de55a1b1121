#include "store/migration/version1.h"

namespace askance::version1 {

void migrate(const Node& root) {
  migrate_columns(root);
  migrate_features(root);
  const auto kind = root.get<std::string>("kind");
  if (kind == "Detector") return migrate_detector(root);
  if (kind == "Regressor") return migrate_regressor(root);
  migrate_published_model(root, kind);
}

void migrate_calibration(const Node& parent, const std::string& name) {
  const auto scores = parent.get<std::vector<double>>(name);
  const Node calibrator = parent.add(name);
  calibrator.set("scores", scores);
  for (const char* part : {"knee", "decay", "tail_share"}) calibrator.set(part, 0.0);
}

}  // namespace askance::version1
