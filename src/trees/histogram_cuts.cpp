#include "trees/histogram_cuts.h"

#include "compute/arithmetic.h"
#include "compute/tree_rows.h"
#include "trees/binning.h"

namespace askance {
namespace {

// With less, a side is rounding left by subtraction, or rows that are already fitted perfectly.
constexpr float kMinWeight = 1e-3F;

constexpr Index kBatch = CutGains<float>::kBatch;

Index position_of_highest(In<float> values) {
  const View<float> ends = scratch<float>(1, 2);
  RowEnds<float>{ends, values}.run();
  return std::ranges::find(values.span(), ends[0][1]) - values.span().begin();
}

// `out` overlaps no column, so that this becomes vector shuffles.
template <Index kColumns>
void interleave(uint8_t* __restrict out, const uint8_t* const (&columns)[kColumns], Index rows) {
  for (Index i = 0; i < rows; ++i) {
    for (Index k = 0; k < kColumns; ++k) out[i * kColumns + k] = columns[k][i];
  }
}

View<float> as_floats(Gradient* sums, Index count) {
  return {reinterpret_cast<float*>(sums), 1, 4 * count, 4 * count};
}

}  // namespace

HistogramFeature::HistogramFeature(BinnedFeature feature, Index rows) : BinnedFeature(feature) {
  const auto [least, most] = std::ranges::minmax(std::span(bins, rows));
  last_bin = most;
  has_missing = least == 0;
}

HistogramCuts::HistogramCuts(std::span<const HistogramFeature> features,
                             std::span<const Gradient> gradients, Recipe recipe, Random random)
    : features_(features), gradients_(gradients), recipe_(recipe), grids_(features.size()) {
  for (Index f = 0; f < std::ssize(features); ++f) {
    Grid& grid = grids_[f];
    while (features[f].ordered && features[f].last_bin >> grid.shift > recipe.max_thresholds)
      ++grid.shift;
    const int step = 1 << grid.shift;
    grid.offset = step - 1 + static_cast<int>(random.below(step));
    grid.last = features[f].last_bin > 0 ? (features[f].last_bin + grid.offset) >> grid.shift : 0;
    list_candidates(f);
  }
  padded_ = ceil_div(std::ssize(cuts_), kBatch) * kBatch;
  merged_ =
      scratch<uint8_t>(ceil_div(std::ssize(features), kAbreast), std::ssize(gradients) * kAbreast);
  for (Index block = 0; block < merged_.rows; ++block) merge_bins(block);
}

// In the order in which accumulate() fills them.
void HistogramCuts::list_candidates(Index f) {
  const HistogramFeature& feature = features_[f];
  Grid& grid = grids_[f];
  grid.first_candidate = std::ssize(cuts_);
  const auto add = [&](int low, int high) {
    cuts_.push_back(
        {feature.position, static_cast<uint8_t>(low), static_cast<uint8_t>(high - low)});
  };
  if (!feature.ordered) {
    for (int level = 0; level <= grid.last; ++level) add(level, level);
    return;
  }
  const auto top_of = [&](int merged) { return ((merged + 1) << grid.shift) - grid.offset - 1; };
  if (feature.has_missing) add(0, 0);
  for (int merged = 1; merged < grid.last; ++merged) {
    add(1, top_of(merged));
    if (feature.has_missing) add(0, top_of(merged));
  }
}

void HistogramCuts::accumulate(Gradient* sums, Index f, const Gradient* histogram) const {
  const Grid grid = grids_[f];
  sums += grid.first_candidate;
  if (!features_[f].ordered) {
    std::copy_n(histogram, grid.last + 1, sums);
    return;
  }
  const bool has_missing = features_[f].has_missing;
  const Gradient missing = histogram[0];
  if (has_missing) *sums++ = missing;
  Gradient below;
  for (int merged = 1; merged < grid.last; ++merged) {
    *sums++ = below += histogram[merged];
    if (has_missing) *sums++ = Gradient(below) += missing;
  }
}

void HistogramCuts::merge_bins(Index block) {
  const ScratchScope scope;
  const Index n = std::ssize(gradients_);
  const View<uint8_t> spare = scratch<uint8_t>(kAbreast, n);
  const uint8_t* columns[kAbreast];
  for (Index k = 0; k < kAbreast; ++k) {
    const Index f = block * kAbreast + k;
    // The last block repeats its first feature to fill itself.
    columns[k] = f < std::ssize(features_) ? features_[f].bins : columns[0];
    if (f >= std::ssize(features_) || grids_[f].shift == 0) continue;
    const uint8_t* __restrict bins = columns[k];
    uint8_t* __restrict merged = spare[k];
    const auto offset = static_cast<uint16_t>(grids_[f].offset);
    // Shifting by multiplying keeps the vector's lanes narrow.
    const auto factor = static_cast<uint16_t>(1 << (16 - grids_[f].shift));
    for (Index i = 0; i < n; ++i) {
      const auto moved = static_cast<uint16_t>(bins[i] > 0 ? bins[i] + offset : 0);
      merged[i] = static_cast<uint8_t>((uint32_t{moved} * factor) >> 16);
    }
    columns[k] = merged;
  }
  interleave(merged_[block], columns, n);
}

Gradient* HistogramCuts::count(std::span<const int32_t> rows) {
  if (unused_.empty()) unused_.push_back(scratch_records<Gradient>(padded_ + 1).data());
  Gradient* sums = unused_.back();
  unused_.pop_back();

  const ScratchScope scope;
  // The padding keeps the histograms out of each other's cache sets.
  constexpr Index kStride = Binning::kMaxBins + 20;
  Gradient* histograms = scratch<Gradient>(1, kAbreast * kStride)[0];
  const Gradient* gradients = gradients_.data();
  for (Index block = 0; block < merged_.rows; ++block) {
    const Index first = block * kAbreast;
    const Index own = std::min(kAbreast, std::ssize(features_) - first);
    for (Index k = 0; k < kAbreast; ++k)
      std::fill_n(histograms + k * kStride, grids_[first + (k < own ? k : 0)].last + 1, Gradient());
    const uint8_t* merged = merged_[block];
    for (const int32_t row : rows) {
      const Gradient gradient = gradients[row];
      const uint8_t* bins = merged + row * kAbreast;
#pragma GCC unroll 8
      for (Index k = 0; k < kAbreast; ++k) histograms[k * kStride + bins[k]] += gradient;
    }
    for (Index k = 0; k < own; ++k) accumulate(sums, first + k, histograms + k * kStride);
    if (block > 0) continue;
    Gradient total;
    for (int bin = 0; bin <= grids_[0].last; ++bin) total += histograms[bin];
    sums[padded_] = total;
  }
  return sums;
}

void HistogramCuts::prepare(Index node, Index parent, std::span<const int32_t> rows) {
  sums_.resize(std::max<size_t>(sums_.size(), node + 1));
  if (sums_[node] != nullptr) return;
  if (parent >= 0 && parent == last_parent_) {
    sums_[node] = sums_[parent];
  } else {
    sums_[node] = count(rows);
    if (parent >= 0)
      add(as_floats(sums_[parent], padded_ + 1), as_floats(sums_[node], padded_ + 1), -1);
  }
  last_parent_ = parent;
}

void HistogramCuts::add_gains(float* gains, Index node, Index rows, Index first,
                              Index count) const {
  if (rows < 2 * recipe_.min_leaf_rows) return;
  const float row_weight = sums_[node][padded_].weight / static_cast<float>(rows);
  const float min_weight = (static_cast<float>(recipe_.min_leaf_rows) - 0.5F) * row_weight;
  const float* sums = as_floats(sums_[node], padded_ + 1)[0];
  CutGains<float>{{gains, 1, count, count},
                  sums + 4 * first,
                  sums + 4 * padded_,
                  recipe_.ridge,
                  std::max(min_weight, kMinWeight)}
      .run();
}

Proposal HistogramCuts::propose(Index candidate, float gain) const {
  if (!(gain > 0)) return {};
  const auto grid = std::ranges::upper_bound(grids_, candidate, {}, &Grid::first_candidate) - 1;
  return {cuts_[candidate], features_[grid - grids_.begin()].bins, gain};
}

Proposal HistogramCuts::find(Index node, Index parent, std::span<const int32_t> rows) {
  if (cuts_.empty()) return {};
  prepare(node, parent, rows);
  const ScratchScope scope;
  const View<float> gains = scratch_zeros<float>(1, padded_);
  add_gains(gains[0], node, std::ssize(rows), 0, padded_);
  const Index chosen = position_of_highest(gains.left(std::ssize(cuts_)));
  if (!(gains[0][chosen] > 0)) unused_.push_back(sums_[node]);
  return propose(chosen, gains[0][chosen]);
}

std::vector<Proposal> HistogramCuts::find_level(std::span<const OpenNode> level) {
  std::vector<Proposal> proposals(level.size());
  if (cuts_.empty()) return proposals;
  for (const auto& [node, parent, rows] : level) prepare(node, parent, rows);
  const ScratchScope scope;
  const View<float> sums = scratch_zeros<float>(1, padded_);
  for (const auto& [node, parent, rows] : level)
    add_gains(sums[0], node, std::ssize(rows), 0, padded_);
  const Index chosen = position_of_highest(sums.left(std::ssize(cuts_)));
  for (size_t i = 0; i < level.size(); ++i) {
    float gains[kBatch] = {};
    add_gains(gains, level[i].node, std::ssize(level[i].rows), chosen / kBatch * kBatch, kBatch);
    proposals[i] = propose(chosen, gains[chosen % kBatch]);
  }
  return proposals;
}

}  // namespace askance
