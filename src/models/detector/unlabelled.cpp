#include <array>
#include <numeric>

#include "compute/scratch.h"
#include "gp/kmeans.h"
#include "models/detector/encoder.h"

// On an unlabelled table, the anomalies must not shape the model. Fences keep them from setting a
// column's scale, the rows with the rarest cells are left out, and each half scores the other.
namespace askance {
namespace {

constexpr double kTrimmedShare = 0.2;
constexpr double kRankWeight = 1 / 1.3;
constexpr Index kBins = 33;
constexpr Index kMaxKept = 4096;

// For each row, the sum over features of -log(a smoothed histogram over its peak), plus the bins
// that a cell lies beyond the fence.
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

// Positions from `first` on, without the rarest.
std::vector<Index> common_rows(std::span<const float> rarities, Index first) {
  std::vector<float> sorted(rarities.begin(), rarities.end());
  const auto cut = sorted.begin() +
                   static_cast<Index>((1 - kTrimmedShare) * static_cast<double>(sorted.size() - 1));
  std::nth_element(sorted.begin(), cut, sorted.end());
  std::vector<Index> kept;
  for (Index i = 0; i < std::ssize(rarities) && std::ssize(kept) < kMaxKept / 2; ++i) {
    if (rarities[i] <= *cut) kept.push_back(first + i);
  }
  return kept;
}

}  // namespace

CrossFit fit_on_unlabelled_rows(In<float> rows, const std::vector<FeatureInfo>& info, Random random,
                                ThreadPool& pool) {
  const ScratchScope scope;
  std::array groups = {Group({ColumnWarp::Kind::kRank, true, rows, info, pool}, kRankWeight),
                       Group({ColumnWarp::Kind::kAsinh, true, rows, info, pool}, 1 - kRankWeight)};
  const std::vector<float> rarities = rarity(groups[1].warp(), rows, pool);
  const Index middle = rows.cols / 2;
  std::vector<Index> kept = common_rows(std::span(rarities).first(middle), 0);
  const Index split = std::ssize(kept);
  std::ranges::copy(common_rows(std::span(rarities).subspan(middle), middle),
                    std::back_inserter(kept));
  const View<float> common = pick_columns(rows, kept);

  CrossFit fit{{}, std::vector<float>(rows.cols), rows.cols};
  DetectorEncoder first_half;
  for (Index g = 0; g < 2; ++g) {
    groups[g].fit_metric(common, g, random.fork(g), pool);
    Group twin = groups[g];
    twin.place_robustly(common.left(split), random.fork(2 + g), pool);
    groups[g].place_robustly(common.col_range(split, common.cols - split), random.fork(4 + g),
                             pool);
    first_half.add(std::move(twin));
    fit.encoder.add(std::move(groups[g]));
  }
  fit.encoder.score_all(fit.scores.data(), rows.left(middle), pool);
  first_half.score_all(&fit.scores[middle], rows.col_range(middle, rows.cols - middle), pool);
  return fit;
}

}  // namespace askance
