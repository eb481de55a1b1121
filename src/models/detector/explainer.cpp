#include "models/detector/explainer.h"

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "compute/encoder_rows.h"
#include "compute/product.h"
#include "gp/kmeans.h"
#include "gp/principal_axes.h"
#include "models/detector/column_warp.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxPoints = 96;
constexpr Index kRowsAPoint = 4;
constexpr Index kSample = 4096;
constexpr Index kMisfitSample = 1024;
constexpr Index kBins = 128;
constexpr double kWidestRange = 6;  // in deviations
// The least misfit that a column is expected to have, in deviations.
constexpr double kMinMisfit = 1;
constexpr double kMinLevelMisfit = 0.4;

Index bin_of(float x, float low, float high) {
  const float place = (x - low) / (high - low) * kBins;
  return place > 0 ? static_cast<Index>(std::min<float>(place, kBins - 1)) : 0;
}

void measure_support(float* distances, In<float> row, const Extent& extent) {
  std::fill_n(distances, kBins, static_cast<float>(kBins));
  for (const float x : row.span())
    distances[bin_of(x, static_cast<float>(extent.low), static_cast<float>(extent.high))] = 0;
  for (Index b = 1; b < kBins; ++b) distances[b] = std::min(distances[b], distances[b - 1] + 1);
  for (Index b = kBins - 2; b >= 0; --b)
    distances[b] = std::min(distances[b], distances[b + 1] + 1);
}

}  // namespace

Explainer::Explainer(In<float> rows, const FeatureLayout& layout, Random random, ThreadPool& pool)
    : table_(kRows, rows.rows),
      weights_(1, layout.columns()),
      support_distances_(weights_.cols, kBins),
      axes_(2, rows.rows) {
  const ScratchScope scope;
  std::vector<double> least_misfits(weights_.cols);
  pool.for_each(weights_.cols, [&](Index u) {
    const Index first = layout.first[u];
    std::vector<Extent> extents;
    double code_variance = 0;
    for (Index f = first; f < layout.first[u + 1]; ++f) {
      const double variance = std::pow(extents.emplace_back(rows.row(f)).deviation, 2);
      code_variance += layout.info[f].coded ? variance : 0;
    }
    for (Index i = std::ssize(extents) - 1; i >= 0; --i) {
      const auto [low, high, mean, own_deviation] = extents[i];
      const bool coded = layout.info[first + i].coded;
      double deviation = coded ? std::sqrt(code_variance) : own_deviation;
      if (!(deviation > 1e-25)) deviation = 1e-3;
      const double gain = 1 / std::max(deviation, (coded ? 1 : high - low) / kWidestRange);
      const double values[kRows] = {low, high, gain, -gain * mean, 1 / deviation};
      for (Index r = 0; r < kRows; ++r) table_[r][first + i] = static_cast<float>(values[r]);
      least_misfits[u] = std::pow((coded ? kMinLevelMisfit : kMinMisfit) * deviation * gain, 2);
    }
    if (!layout.info[first].coded)
      measure_support(support_distances_[u], rows.row(first), extents[0]);
  });

  const View<float> z = standardise(rows.left(std::min(rows.cols, kSample)), false);
  const Clusters found =
      kmeans(z, std::clamp<Index>(z.cols / kRowsAPoint, 1, kMaxPoints), 2, random, pool);
  points_ = Matrix<float>(z.rows, found.centres.rows);
  counts_ = Matrix<float>(1, points_.cols);
  transpose<float>(points_, found.centres);
  std::ranges::transform(found.counts, counts_[0],
                         [](Index count) { return static_cast<float>(count); });
  const Matrix<double> axes = principal_axes(points_, 2).axes;
  Narrow<float>{axes_.top(axes.rows), axes}.run();

  // The mean of the squares, weighted by themselves, lies among the largest of them.
  fill<float>(weights_, 1);
  const View<float> tested =
      z.col_range(z.cols - std::min(z.cols, kMisfitSample), std::min(z.cols, kMisfitSample));
  const View<float> squares = misfit(tested, neighbourhood_mean(distances(tested)), layout);
  for (Index u = 0; u < weights_.cols; ++u) {
    const double large =
        dot<float>(squares.row(u), squares.row(u)) / (dot<float>(squares.row(u)) + 1e-30);
    weights_[0][u] = static_cast<float>(1 / (large + least_misfits[u]));
  }
}

View<float> Explainer::standardise(In<float> rows, bool clip) const {
  const View<float> z = scratch_like(rows);
  for (Index f = 0; f < z.rows && clip; ++f) {
    const float low = table_[kLow][f];
    const float high = table_[kHigh][f];
    std::ranges::transform(rows.span(f), z[f],
                           [=](float x) { return std::min(std::max(x, low), high); });
  }
  AffineRows<float>{z, clip ? z : rows, table_[kGain], table_[kShift]}.run();
  return z;
}

View<float> Explainer::distances(In<float> z) const {
  const View<float> out = scratch<float>(points_.cols, z.cols);
  const View<float> point_norms = scratch<float>(1, points_.cols);
  const View<float> work = scratch<float>(2, z.cols);
  ColumnDots<float>{point_norms[0], points_, points_}.run();
  ColumnDots<float>{work[0], z, z}.run();
  multiply(out, transposed(points_), z);
  SquaredDistances<float>{out, work[1], point_norms[0], work[0]}.run();
  return out;
}

View<float> Explainer::neighbourhood_mean(View<float> distances) const {
  const View<float> mean = scratch<float>(points_.rows, distances.cols);
  NeighbourWeights<float>{distances, counts_[0]}.run();
  multiply<float>(mean, points_, distances);
  return mean;
}

View<float> Explainer::misfit(In<float> z, In<float> mean, const FeatureLayout& layout) const {
  const View<float> out = scratch<float>(weights_.cols, z.cols);
  const ScratchScope scope;
  const View<float> gaps = scratch_copy(z);
  add(gaps, mean, -1);
  for (Index u = 0; u < out.rows; ++u) {
    const View<float> own = gaps.row_range(layout.first[u], layout.width(u));
    ColumnDots<float>{out[u], own, own, weights_[0][u]}.run();
  }
  return out;
}

View<float> Explainer::off_support(In<float> rows, const FeatureLayout& layout) const {
  const View<float> out = scratch_zeros<float>(weights_.cols, rows.cols);
  for (Index u = 0; u < out.rows; ++u) {
    if (layout.is_category[u]) continue;
    const Index f = layout.first[u];
    const float low = table_[kLow][f];
    const float high = table_[kHigh][f];
    for (Index i = 0; i < out.cols; ++i) {
      const float x = rows[f][i];
      const float inside =
          std::max(support_distances_[u][bin_of(x, low, high)] - 1, 0.F) * (high - low) / kBins;
      const float away = std::min(
          (inside + std::abs(x - std::clamp(x, low, high))) * table_[kInverseDeviation][f], 1e15F);
      out[u][i] = static_cast<float>(support_weight_) * away * away;
    }
  }
  return out;
}

Explainer::Result Explainer::explain(In<float> rows, const FeatureLayout& layout) const {
  const Index n = rows.cols;
  const View<float> z = standardise(rows, true);
  const View<float> squared = distances(z);
  const View<float> off = off_support(rows, layout);
  const View<float> first = misfit(z, neighbourhood_mean(scratch_copy(squared)), layout);
  add(first, off);
  const View<float> worst = scratch<float>(2, n);
  rescale(first, -1);
  ColumnMinima<float>{worst[0], worst[1], first, scratch_zeros<float>(1, first.rows)[0]}.run();

  // The culprit's part of each squared distance
  const View<float> by_row = scratch_zeros<float>(n, points_.cols);
  for (Index i = 0; i < n; ++i) {
    const auto u = static_cast<Index>(worst[1][i]);
    for (Index f = layout.first[u]; f < layout.first[u + 1]; ++f) {
      const float value = z[f][i];
      std::transform(
          by_row[i], by_row[i] + by_row.cols, points_[f], by_row[i],
          [=](float sum, float point) { return sum + (point - value) * (point - value); });
    }
  }
  const View<float> held = scratch_like(squared);
  transpose(held, by_row);
  add(squared, held, -1);
  Combine<float>{held, squared, 1, static_cast<float>(held_weight_)}.run();
  const Result result{scratch_copy(off), neighbourhood_mean(squared)};
  add(result.attribution, misfit(z, result.typical, layout));
  const View<float> partners = misfit(z, neighbourhood_mean(held), layout);

  for (Index i = 0; i < n; ++i) {
    const auto culprit = static_cast<Index>(worst[1][i]);
    const float most = result.attribution[culprit][i] =
        std::max(result.attribution[culprit][i], -worst[0][i]);
    worst[0][i] = off[culprit][i] < 0.1F ? static_cast<float>(partner_share_) * most : 0;
  }
  for (Index u = 0; u < partners.rows; ++u) {
    for (Index i = 0; i < n; ++i)
      result.attribution[u][i] =
          std::max(result.attribution[u][i], std::min(partners[u][i], worst[0][i]));
  }
  for (Index f = 0; f < rows.rows; ++f) {
    const float gain = 1 / table_[kGain][f];
    const float shift = -table_[kShift][f] * gain;
    AffineRows<float>{result.typical.row(f), result.typical.row(f), &gain, &shift}.run();
  }
  return result;
}

View<float> Explainer::embed(In<float> rows) const {
  const View<float> out = scratch<float>(2, rows.cols);
  multiply<float>(out, axes_, standardise(rows, false));
  return out;
}

void Explainer::serialize(const Node& node, const FeatureLayout& layout) {
  node.tensor("table", table_, kRows, layout.first.back());
  require(std::ranges::equal(table_.span(kLow), table_.span(kHigh), std::less_equal()),
          "the model file is damaged: a feature's range is reversed");
  node.tensor("points", points_, layout.first.back());
  require_between("the number of the explainer's points", points_.cols, 1, limits::kInducingPoints);
  node.tensor("counts", counts_, 1, points_.cols);
  node.tensor("weights", weights_, 1, layout.columns());
  node.tensor("support_distances", support_distances_, layout.columns(), kBins);
  node.field("support_weight", support_weight_);
  node.field("held_weight", held_weight_);
  node.field("partner_share", partner_share_);
  node.tensor("axes", axes_, 2, layout.first.back());
}

}  // namespace askance
