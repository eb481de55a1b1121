#include <array>

#include "compute/scratch.h"
#include "gp/kmeans.h"
#include "models/detector/encoder.h"

namespace askance {
namespace {

// Ranks are the safer axis where some cells are wrong.
constexpr double kRankWeight = 1 / 1.3;
constexpr Index kMaxKept = 4096;
constexpr Index kBins = 33;

// A histogram-based outlier score (Goldstein and Dengel, 2012): for each row, the sum over features
// of -log(a smoothed histogram over its peak), plus the bins that a cell lies beyond the fence.
std::vector<float> rarity(const ColumnWarp& warp, In<float> rows, ThreadPool& pool) {
  const ScratchScope scope;
  const View<float> ends = warp.ends();
  const Matrix<float> z(rows.rows, rows.cols);
  warp.apply(z, rows);
  pool.for_each(z.rows, [&](Index f) {
    const float range = ends[f][1] - ends[f][0];
    const float gain = range > 0 ? (kBins - 1) / range : 0;
    const auto inside = [](float place) { return std::clamp<float>(place, 0, kBins - 1); };
    const auto bin = [&](float place) { return static_cast<size_t>(2 * inside(place) + 1) / 2; };
    std::array<double, kBins> counts{};
    for (float& value : z.span(f)) ++counts[bin(value = (value - ends[f][0]) * gain)];
    std::array<double, kBins> smooth{};
    for (Index b = 0; b < kBins; ++b) {
      for (Index other = std::max<Index>(0, b - 6); other < std::min(kBins, b + 7); ++other) {
        smooth[b] += counts[other] * std::exp(-0.5 * std::pow(b - other, 2));
      }
    }
    const double peak = *std::ranges::max_element(smooth);
    for (double& height : smooth) height = std::log((peak + 0.5) / (height + 0.5));
    for (float& place : z.span(f))
      place = static_cast<float>(smooth[bin(place)]) + std::abs(place - inside(place));
  });
  std::vector<float> sums(z.cols);
  for (Index f = 0; f < z.rows; ++f)
    std::transform(sums.begin(), sums.end(), z[f], sums.begin(), std::plus());
  return sums;
}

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

DetectorEncoder fit_robust_encoder(In<float> rows, const std::vector<FeatureInfo>& info,
                                   const EncoderRecipe& recipe, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  const ColumnWarp asinh(ColumnWarp::Kind::kAsinh, true, rows, info, pool);
  const View<float> common =
      pick_columns(rows, common_rows(rarity(asinh, rows, pool), recipe.trimmed_share));
  DetectorEncoder encoder;
  for (const bool ranks : {true, false}) {
    LatentGroup group(ranks ? ColumnWarp(ColumnWarp::Kind::kRank, true, rows, info, pool) : asinh,
                      ranks ? kRankWeight : 1 - kRankWeight);
    group.fit_metric(common, ranks ? 0 : 1, recipe.metric_shrinkage, random.fork(ranks ? 0 : 1),
                     pool);
    group.place_robustly(common, recipe, random.fork(ranks ? 2 : 3), pool);
    encoder.add(std::move(group));
  }
  return encoder;
}

}  // namespace askance
