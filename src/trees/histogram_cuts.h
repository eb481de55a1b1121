#pragma once

#include "compute/random.h"
#include "trees/grower.h"

namespace askance {

// A feature with what a histogram must know about its bins.
struct HistogramFeature : BinnedFeature {
  HistogramFeature(BinnedFeature feature, Index rows);

  uint8_t last_bin = 0;
  bool has_missing = false;
};

// The best cut of each node, from histograms of its rows' gradients (Ke et al., 2017). Missing
// cells are tried on either side of a threshold, and a category's levels one at a time.
//
// A node keeps, for every candidate cut, the sums of the rows that it sends left. Those are linear
// in the rows, so only the smaller of two children is counted: the other is its parent less that
// one.
//
// It lives for one tree, in scratch memory.
class HistogramCuts final : public CutFinder, public LevelCutFinder {
 public:
  struct Recipe {
    Index min_leaf_rows;  // estimated from a side's share of the node's weight
    float ridge;
    // A number with more bins than this is cut at every second, fourth... one. The first is drawn
    // at random, so that the trees of a model use all the thresholds between them.
    Index max_thresholds;
  };

  // `gradients` has an entry for every row that the features have.
  HistogramCuts(std::span<const HistogramFeature> features, std::span<const Gradient> gradients,
                Recipe recipe, Random random);

  Proposal find(Index node, Index parent, std::span<const int32_t> rows) override;
  std::vector<Proposal> find_level(std::span<const OpenNode> level) override;

 private:
  // The features of one pass over the rows. A row's bins are then one word, and additions to so
  // many histograms need not wait for each other.
  static constexpr Index kAbreast = 8;

  // A feature's merged bins: bin b > 0 becomes (b + offset) >> shift.
  struct Grid {
    int shift = 0;
    int offset = 0;
    int last = 0;
    Index first_candidate = 0;
  };

  void list_candidates(Index f);
  void merge_bins(Index block);
  // The candidates' sums, and after them the node's own.
  Gradient* count(std::span<const int32_t> rows);
  // Counts a node's rows, or subtracts its sibling's, unless that was done before.
  void prepare(Index node, Index parent, std::span<const int32_t> rows);
  // For `count` candidates from the `first`, both multiples of CutGains' batch.
  void add_gains(float* gains, Index node, Index rows, Index first, Index count) const;
  Proposal propose(Index candidate, float gain) const;
  void accumulate(Gradient* sums, Index f, const Gradient* histogram) const;

  std::span<const HistogramFeature> features_;
  std::span<const Gradient> gradients_;
  Recipe recipe_;
  std::vector<Grid> grids_;
  std::vector<Cut> cuts_;
  Index padded_ = 0;               // the number of candidates, rounded up for CutGains
  View<uint8_t> merged_;           // (blocks, rows * kAbreast)
  std::vector<Gradient*> sums_;    // of each node
  std::vector<Gradient*> unused_;  // of nodes that stay leaves
  Index last_parent_ = -1;
};

}  // namespace askance
