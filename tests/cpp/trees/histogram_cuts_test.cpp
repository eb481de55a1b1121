#include "trees/histogram_cuts.h"

#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "compute/scratch.h"

namespace askance {
namespace {

constexpr Index kRows = 300;
constexpr Index kFeatures = 11;
constexpr float kRidge = 2;
constexpr Index kMinLeafRows = 4;

// Holds each proposal against the gain that its cut really has, and against every other cut.
class CheckedCuts final : public CutFinder, public LevelCutFinder {
 public:
  CheckedCuts(std::span<const HistogramFeature> features, std::span<const Gradient> gradients,
              Index max_thresholds, Random random)
      : fast_(features, gradients, {kMinLeafRows, kRidge, max_thresholds}, random),
        features_(features),
        gradients_(gradients),
        exhaustive_(max_thresholds == 255) {}

  Proposal find(Index node, Index parent, std::span<const int32_t> rows) override {
    const Proposal found = fast_.find(node, parent, rows);
    if (found.gain > 0) {
      EXPECT_EQ(found.bins, features_[found.cut.feature].bins);
      EXPECT_NEAR(found.gain, gain(found.cut, rows), 1e-2);
    }
    if (exhaustive_) {
      EXPECT_NEAR(found.gain, best_gain([&](Cut cut) { return gain(cut, rows); }), 1e-2);
    }
    return found;
  }

  std::vector<Proposal> find_level(std::span<const OpenNode> level) override {
    const auto level_gain = [&](Cut cut) {
      float sum = 0;
      for (const OpenNode& leaf : level) sum += std::max(gain(cut, leaf.rows), 0.F);
      return sum;
    };
    std::vector<Proposal> found = fast_.find_level(level);
    const Cut shared = std::ranges::max(found, {}, &Proposal::gain).cut;
    for (size_t i = 0; i < level.size(); ++i)
      EXPECT_NEAR(found[i].gain, std::max(gain(shared, level[i].rows), 0.F), 1e-2);
    if (exhaustive_) {
      EXPECT_NEAR(level_gain(shared), best_gain(level_gain), 1e-2);
    }
    return found;
  }

 private:
  float gain(Cut cut, std::span<const int32_t> rows) const {
    Gradient sides[2];
    for (const int32_t row : rows)
      sides[cut.goes_right(features_[cut.feature].bins[row]) ? 1 : 0] += gradients_[row];
    if (std::min(sides[0].weight, sides[1].weight) < kMinLeafRows) return 0;
    const float apart = sides[0].explained(kRidge) + sides[1].explained(kRidge);
    return apart - (sides[0] += sides[1]).explained(kRidge);
  }

  float best_gain(const std::function<float(Cut)>& gain_of) const {
    float best = 0;
    for (const HistogramFeature& feature : features_) {
      for (uint8_t bin = 0; bin < feature.last_bin + (feature.ordered ? 0 : 1); ++bin) {
        const auto consider = [&](int low) {
          const Cut cut{feature.position, static_cast<uint8_t>(low),
                        static_cast<uint8_t>(bin - low)};
          best = std::max(best, gain_of(cut));
        };
        consider(feature.ordered ? 0 : bin);
        if (feature.ordered && bin > 0) consider(1);
      }
    }
    return best;
  }

  HistogramCuts fast_;
  std::span<const HistogramFeature> features_;
  std::span<const Gradient> gradients_;
  bool exhaustive_;
};

TEST(HistogramCuts, AgreeWithTryingEveryCutOnTheRows) {
  for (const Index max_thresholds : {255, 64, 5}) {
    const ScratchScope scope;
    Random random(max_thresholds);
    const Matrix<uint8_t> bins(kFeatures, kRows);
    std::vector<HistogramFeature> features;
    for (uint16_t f = 0; f < kFeatures; ++f) {
      const Index least = f % 2;
      const Index count = f < 2 ? 256 - least : 3 * f;
      for (uint8_t& bin : bins.span(f)) bin = static_cast<uint8_t>(least + random.below(count));
      features.emplace_back(BinnedFeature{f, f % 3 != 2, bins[f]}, kRows);
    }
    std::vector<Gradient> gradients(kRows, {.weight = 1});
    for (Gradient& gradient : gradients) {
      for (float& output : gradient.outputs) output = static_cast<float>(random.normal());
    }
    std::vector<int32_t> rows(kRows);
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<int32_t> again = rows;
    CheckedCuts cuts(features, gradients, max_thresholds, random);
    const GrownTree grown = grow_tree(cuts, rows, 12, 24);
    ASSERT_EQ(grown.tree.nodes.size(), 47);

    const auto routed = route_rows(grown.tree, bins, again);
    for (size_t node = 0; node < routed.size(); ++node)
      EXPECT_TRUE(std::ranges::equal(routed[node], grown.rows[node]));

    CheckedCuts level_cuts(features, gradients, max_thresholds, random);
    EXPECT_EQ(grow_oblivious_tree(level_cuts, rows, 5).tree.depth, 5);
  }
}

}  // namespace
}  // namespace askance
