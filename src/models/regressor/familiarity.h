#pragma once

#include "models/detector/encoder.h"
#include "models/regressor/frontier.h"
#include "models/target_space.h"
#include "validation/calibrator.h"

namespace askance {

struct FamiliarityRecipe {
  // Small tables are cross-fitted, until this many rows have been scored.
  Index folds = 10;
  Index scored = 2000;
  // Predictions widen beyond the strangest hundredth of the held-out rows. The cap leaves room for
  // that where even those lie far from the others.
  double familiar_share = 0.99;
  double max_familiar_variance = 0.9;
  // Up to this much weight goes to a component that is so many held-out errors wide.
  double broad_weight = 0.25;
  double broad_errors = 6;
};

// How unlike the training rows an input is, by the Detector's GP encoder.
class Familiarity {
 public:
  Familiarity() = default;
  // `keys` come from `group_keys`, and `error` is the ensemble's held-out root mean square.
  Familiarity(const FeatureMap& map, const MatchedTable& table, std::span<const uint64_t> keys,
              double error, const FamiliarityRecipe& recipe, Random random, ThreadPool& pool);

  // From the feature map's features, as one row in scratch memory.
  View<float> score(In<float> features, const Schema& schema) const;
  // The same, and above every held-out score for a row with an unreadable cell.
  void score_cells(double* out, In<double> cells, const FeatureMap& map) const;
  double p_value(double score) const { return ranks_.p_value(score); }
  Index stored_rows() const { return encoder_.stored_rows(); }
  void calibrate(std::vector<double> scores) { ranks_ = Calibrator(std::move(scores)); }

  // Fills in the last component. It is broad, and gains weight as a row becomes unfamiliar. Unlike
  // a blur of the whole prediction, that leaves its modes and spikes standing.
  void add_broad_component(const Prediction& out, In<float> scores,
                           std::span<const Departure> departures) const;

  void serialize(const Node& node, Index features);

 private:
  // Keeps of each time only how far it lies outside the range that counts as usual.
  void drop_positions(View<float> features, const Schema& schema) const;

  DetectorEncoder encoder_;
  Calibrator ranks_;
  bool sees_positions_ = false;
  double familiar_variance_ = 0;
  double broad_weight_ = 0;
  double broad_variance_ = 0;
};

// The encoder's latent variance, between 0 and 1.
inline double latent_variance(double score) { return -std::expm1(-std::exp(score)); }

}  // namespace askance
