#include "trees/random_cuts.h"

namespace askance {
namespace {

constexpr size_t kMaxJudgedRows = 128;
constexpr Index kRowsATry = 8;
// A draw fails where the feature is constant in the node, so a few more are allowed.
constexpr Index kDrawsATry = 3;
// One draw in this many takes an ancestor's feature.
constexpr Index kInheritEvery = 3;

// Sixteen bits of `bits`, scaled to below `count`.
size_t below(uint64_t bits, int part, size_t count) {
  return ((bits >> (16 * part)) & 0xffff) * count >> 16;
}

}  // namespace

Proposal RandomCuts::find(Index node, Index parent, std::span<const int32_t> rows) {
  if (std::ssize(rows) < 2 * recipe_.min_leaf_rows || features_.empty()) return {};
  parents_.resize(std::max<size_t>(parents_.size(), node + 1));
  chosen_.resize(parents_.size());
  parents_[node] = parent;
  Index inherited[Tree::kMaxDepth];
  size_t ancestors = 0;
  for (Index above = parent; above >= 0; above = parents_[above])
    inherited[ancestors++] = chosen_[above];

  const size_t judged = std::min(rows.size(), kMaxJudgedRows);
  Gradient sample[kMaxJudgedRows];
  Gradient total;
  for (size_t i = 0; i < judged; ++i) total += sample[i] = gradients_[rows[i]];
  // Anything less is rounding, in a node whose rows all ask for the same.
  const float least_gain = 1e-4F * total.weight;
  const size_t min_side = std::max<size_t>(recipe_.min_leaf_rows * judged / rows.size(), 1);

  Proposal best{.gain = least_gain};
  const Index tries =
      std::clamp(std::ssize(rows) / kRowsATry, recipe_.min_tries, recipe_.max_tries);
  for (Index draw = 0, tried = 0; tried < tries && draw < kDrawsATry * tries; ++draw) {
    const uint64_t bits = random_.bits_at(draws_++);
    const auto f = static_cast<Index>(ancestors > 0 && draw % kInheritEvery == 0
                                          ? inherited[below(bits, 0, ancestors)]
                                          : below(bits, 0, features_.size()));
    const auto [position, ordered, bins] = features_[f];
    const uint8_t first = bins[rows[below(bits, 1, judged)]];
    const uint8_t second = bins[rows[below(bits, 2, judged)]];
    const auto [low, high] = std::minmax(first, second);
    Cut cut{position, first, 0};
    if (ordered && low > 0 && low < high)
      cut = {position, 0, static_cast<uint8_t>(low + below(bits, 3, high - low))};
    // Two sums, so that each addition need not wait for the last.
    Gradient sums[2][2];
    size_t right = 0;
    for (size_t i = 0; i < judged; ++i) {
      const size_t side = cut.goes_right(bins[rows[i]]) ? 1 : 0;
      sums[i % 2][side] += sample[i];
      right += side;
    }
    if (right < min_side || judged - right < min_side) continue;
    ++tried;
    const Gradient left = sums[0][0] += sums[1][0];
    const float gain = left.explained() + (total - left).explained() - total.explained();
    if (!(gain > best.gain)) continue;
    best = {cut, bins, gain};
    chosen_[node] = f;
  }
  return best.bins != nullptr ? best : Proposal();
}

}  // namespace askance
