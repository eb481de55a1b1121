#include <cmath>

#include "store/migration/version1.h"

namespace askance::version1 {

void migrate_encoder(const Node& /*encoder*/) {}

void migrate_detector(const Node& root) {
  const Node model = root.child("model");
  migrate_encoder(model);
  migrate_calibration(model, "calibration");
  if (!root.child("options").get<bool>("contaminated")) return;
  const Node calibrator = model.child("calibration");
  const auto scores = calibrator.get<std::vector<double>>("scores");
  require(!scores.empty(), "the model file is damaged: it has no calibration");
  const auto quantile = [&](double level) {
    return scores[static_cast<size_t>(level * static_cast<double>(scores.size() - 1))];
  };
  calibrator.set("tail_share", 0.1);
  calibrator.set("knee", quantile(0.9));
  calibrator.set("decay", std::max((quantile(0.9) - quantile(0.5)) / std::log(5.0), 0.3));
}

}  // namespace askance::version1
