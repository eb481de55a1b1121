#pragma once

#include "store/archive.h"

// Rewrites a model of format version 1 as today's structures, before any of it is loaded. Version 1
// left many settings to the code. They are spelled out here, and must never follow a later default.
namespace askance::version1 {

void migrate(const Node& root);

// Each takes the root of the archive, as a reader.
void migrate_columns(const Node& root);
void migrate_features(const Node& root);
void migrate_detector(const Node& root);
void migrate_regressor(const Node& root);
void migrate_published_model(const Node& root, const std::string& kind);

// The Detector's encoder, which a Regressor has too.
void migrate_encoder(const Node& encoder);
// One copy of a Regressor's deep GP member.
void migrate_deep_gp_member(const Node& member);
// Turns the list of scores `name` into a conformal calibrator.
void migrate_calibration(const Node& parent, const std::string& name);

}  // namespace askance::version1
