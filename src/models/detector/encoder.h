#pragma once

#include "models/detector/latent_group.h"

namespace askance {

// The Detector's GP encoder: a weighted mean of its groups' scores. Tiles are (features, n).
class DetectorEncoder {
 public:
  // Scoring sorts rows by cluster, so it is fastest on tiles of about this many.
  static Index tile_rows(Index features) {
    return std::clamp<Index>((Index{1} << 20) / features, 64, 8192);
  }

  void add(LatentGroup group) { groups_.push_back(std::move(group)); }
  void score(float* out, In<float> rows) const;
  void score_all(float* out, In<float> rows, ThreadPool& pool) const;
  Index stored_rows() const;
  void serialize(const Node& node, Index features);

 private:
  std::vector<LatentGroup> groups_;
};

// The most rows that a fit can use.
inline constexpr Index kMaxEncoderRows = 30'000;

// These take rows in random order.
DetectorEncoder fit_encoder(In<float> rows, const std::vector<FeatureInfo>& info, Random random,
                            ThreadPool& pool, const EncoderRecipe& recipe = {});
// For rows that may hold anomalies, which must not shape it. Fences keep them from setting a
// column's scale, and the rows with the rarest cells are set aside.
DetectorEncoder fit_robust_encoder(In<float> rows, const std::vector<FeatureInfo>& info,
                                   const EncoderRecipe& recipe, Random random, ThreadPool& pool);

}  // namespace askance
