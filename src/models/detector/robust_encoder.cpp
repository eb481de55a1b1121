#include "compute/scratch.h"
#include "gp/kmeans.h"
#include "models/detector/encoder.h"

namespace askance {
namespace {

// Ranks are the safer axis where some cells are wrong.
constexpr double kRankWeight = 1 / 1.3;
constexpr Index kMaxKept = 4096;

std::vector<Index> common_rows(std::span<const float> rarities, double trimmed_share) {
  std::vector<float> sorted(rarities.begin(), rarities.end());
  const auto cut = sorted.begin() +
                   static_cast<Index>((1 - trimmed_share) * static_cast<double>(sorted.size() - 1));
  std::nth_element(sorted.begin(), cut, sorted.end());
  std::vector<Index> kept;
  for (Index i = 0; i < std::ssize(rarities) && std::ssize(kept) < kMaxKept; ++i) {
    if (rarities[i] <= *cut) kept.push_back(i);
  }
  return kept;
}

}  // namespace

DetectorEncoder fit_robust_encoder(In<float> rows, std::span<const float> rarities,
                                   const std::vector<FeatureInfo>& info,
                                   const EncoderRecipe& recipe, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  const View<float> common = pick_columns(rows, common_rows(rarities, recipe.trimmed_share));
  DetectorEncoder encoder;
  for (const bool ranks : {true, false}) {
    LatentGroup group(
        {ranks ? ColumnWarp::Kind::kRank : ColumnWarp::Kind::kAsinh, true, rows, info, pool},
        ranks ? kRankWeight : 1 - kRankWeight);
    group.fit_metric(common, ranks ? 0 : 1, recipe.metric_shrinkage, random.fork(ranks ? 0 : 1),
                     pool);
    group.place_robustly(common, recipe, random.fork(ranks ? 2 : 3), pool);
    encoder.add(std::move(group));
  }
  return encoder;
}

}  // namespace askance
