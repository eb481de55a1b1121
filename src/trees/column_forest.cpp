#include "trees/column_forest.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "compute/scratch.h"
#include "store/archive.h"
#include "trees/random_cuts.h"

namespace askance {
namespace {

// Cuts on single levels serve a category of up to this many.
constexpr Index kFewLevels = 6;
// Rarer levels than these have too few rows to be encoded.
constexpr Index kMaxEncodedLevels = 8192;
// Of a wider table, each forest draws this many predictors, which keeps the time linear in the
// width.
constexpr Index kMaxPredictors = 256;
// A pilot tree with this many leaves must predict held-out rows by this many standard errors.
constexpr Index kPilotLeaves = 24;
constexpr double kPilotSignificance = 2;
// Sorting more of a leaf's cells would hardly change its median.
constexpr size_t kMaxLeafSample = 255;

// What cuts should separate. For a number, cosines of its rank tell a change of place from one of
// spread or shape. A category has one of them, and two random signs for each level.
void describe(std::span<Gradient> out, const uint8_t* bins, std::span<const int32_t> rows,
              const float* levels, Random random) {
  Index counts[256] = {};
  for (const int32_t row : rows) ++counts[bins[row]];
  Gradient of_bin[256];
  for (Index bin = 0, below = 0; bin < 256; below += counts[bin++]) {
    if (counts[bin] == 0) continue;
    const float x =
        std::cos(std::numbers::pi_v<float> * static_cast<float>(2 * below + counts[bin]) /
                 static_cast<float>(2 * rows.size()));
    of_bin[bin] = {{x, 0.7F * (2 * x * x - 1), 0.55F * x * (4 * x * x - 3)}, 1};
  }
  for (const int32_t row : rows) {
    out[row] = of_bin[bins[row]];
    if (levels == nullptr) continue;
    const uint64_t bits = random.bits_at(static_cast<uint64_t>(levels[row]));
    out[row].outputs[1] = static_cast<float>(bits & 0xff) / 128 - 1;
    out[row].outputs[2] = static_cast<float>((bits >> 8) & 0xff) / 128 - 1;
  }
}

// Sets each row's bin from the earlier rows of its level, and returns each level's bin from all of
// them: the mean of the target's bins, or their majority (Boyer and Moore) if they are levels.
std::vector<float> encode(uint8_t* out, const float* levels, Index level_count,
                          const uint8_t* target, bool vote, std::span<const int32_t> rows) {
  std::vector<float> bins(std::min(level_count, kMaxEncodedLevels));
  std::vector<float> counts(bins.size());
  for (const int32_t row : rows) {
    out[row] = 0;
    if (!(levels[row] < static_cast<float>(bins.size()))) continue;
    float& bin = bins[static_cast<size_t>(levels[row])];
    float& count = counts[static_cast<size_t>(levels[row])];
    const auto own = static_cast<float>(target[row]);
    out[row] = static_cast<uint8_t>(std::lrint(bin));
    if (vote && count == 0) bin = own;
    count += vote && bin != own ? -1 : 1;
    if (!vote) bin += (own - bin) / count;
  }
  for (float& bin : bins) bin = std::rint(bin);
  return bins;
}

// Whether a small tree on half of the rows predicts the other half.
bool is_predictable(std::span<const BinnedFeature> features, std::span<const Gradient> gradients,
                    std::vector<int32_t> rows, const ForestRecipe& recipe, Random random) {
  const std::span<int32_t> first = std::span(rows).first(rows.size() / 2);
  RandomCuts cuts(features, gradients,
                  {recipe.min_leaf_rows, recipe.max_tries, 2 * recipe.max_tries}, random);
  const GrownTree pilot = grow_tree(cuts, first, recipe.max_depth, kPilotLeaves);
  std::vector<Gradient> sums(pilot.rows.size());
  for (size_t node = 0; node < sums.size(); ++node) {
    for (const int32_t row : pilot.rows[node]) sums[node] += gradients[row];
  }
  std::vector<const uint8_t*> cut_bins;
  for (const Tree::Branch& branch : pilot.tree.nodes) {
    const auto found = std::ranges::find(features, branch.cut.feature, &BinnedFeature::position);
    cut_bins.push_back(found != features.end() ? found->bins : nullptr);
  }
  double agreement = 0;
  double squares = 0;
  for (const int32_t row : std::span(rows).subspan(first.size())) {
    Index node = 0;
    while (!pilot.tree.is_leaf(node)) {
      const auto [cut, left] = pilot.tree.nodes[node];
      node = left + (cut.goes_right(cut_bins[node][row]) ? 1 : 0);
    }
    double product = 0;
    for (Index k = 0; k < Gradient::kOutputs; ++k) {
      const float mean = sums[0].outputs[k] / sums[0].weight;
      product +=
          (sums[node].outputs[k] / sums[node].weight - mean) * (gradients[row].outputs[k] - mean);
    }
    agreement += product;
    squares += product * product;
  }
  return agreement > kPilotSignificance * std::sqrt(squares);
}

}  // namespace

ColumnForest::ColumnForest(Index target, In<float> cells, In<uint8_t> bins,
                           std::span<const ColumnRole> roles, const ForestRecipe& recipe,
                           Random random) {
  const ScratchScope scope;
  const float* levels = roles[target].levels > 0 ? cells[target] : nullptr;
  std::vector<int32_t> rows;
  for (int32_t row = 0; row < cells.cols; ++row) {
    if (!std::isnan(cells[target][row])) rows.push_back(row);
  }
  if (rows.empty()) return;
  if (levels != nullptr) {
    shares_.resize(roles[target].levels + 1);
    for (const int32_t row : rows)
      shares_[static_cast<size_t>(levels[row])] += 1 / static_cast<float>(rows.size());
  }

  std::vector<BinnedFeature> features;
  const View<uint8_t> encoded = scratch<uint8_t>(kMaxEncodings, cells.cols);
  for (const Index c : random.fork(0).choose(kMaxPredictors, cells.rows)) {
    if (roles[c].source == roles[target].source) continue;
    features.push_back({static_cast<uint16_t>(c), roles[c].levels == 0, bins[c]});
    const Index slot = std::ssize(encodings_);
    if (roles[c].levels <= kFewLevels || slot == kMaxEncodings) continue;
    encodings_.push_back({c, encode(encoded[slot], cells[c], roles[c].levels, bins[target],
                                    levels != nullptr, rows)});
    features.push_back({static_cast<uint16_t>(cells.rows + slot), true, encoded[slot]});
  }

  const std::span<Gradient> gradients = scratch_records<Gradient>(cells.cols);
  const auto draw_rows = [&](Random own) {
    std::vector<int32_t> drawn = rows;
    const Index count = std::min(recipe.max_rows, std::ssize(rows));
    for (Index i = 0; i < count; ++i)
      std::swap(drawn[i], drawn[i + own.below(std::ssize(rows) - i)]);
    drawn.resize(count);
    describe(gradients, bins[target], drawn, levels, own.fork(0));
    return drawn;
  };
  const bool predictable =
      is_predictable(features, gradients, draw_rows(random.fork(1)), recipe, random.fork(2));
  if (!predictable) encodings_.clear();
  for (Index t = 0; t < (predictable ? recipe.trees : 1); ++t) {
    std::vector<int32_t> drawn = draw_rows(random.fork(3).fork(t));
    RandomCuts cuts(features, gradients, {recipe.min_leaf_rows, recipe.min_tries, recipe.max_tries},
                    random.fork(4).fork(t));
    GrownTree grown = grow_tree(cuts, drawn, predictable ? recipe.max_depth : 0, Tree::kFastLeaves);
    fill_leaves(grown, cells.span(target));
    trees_.push_back(std::move(grown.tree));
  }
}

// The median and the mode, since one wrong cell must not move what its neighbours are held to.
void ColumnForest::fill_leaves(GrownTree& grown, std::span<const float> cells) const {
  Tree& tree = grown.tree;
  tree.values.resize(2 * tree.nodes.size());
  float sorted[kMaxLeafSample];
  for (Index node = 0; node < std::ssize(tree.nodes); ++node) {
    if (!tree.is_leaf(node)) continue;
    const std::span<const int32_t> rows = grown.rows[node];
    const size_t n = std::min(rows.size(), kMaxLeafSample);
    for (size_t i = 0; i < n; ++i) sorted[i] = cells[rows[i]];
    std::sort(sorted, sorted + n);
    float centre = std::midpoint(sorted[(n - 1) / 2], sorted[n / 2]);
    for (size_t first = 0, end = 0, longest = 0; !shares_.empty() && first < n; first = end) {
      while (end < n && sorted[end] == sorted[first]) ++end;
      if (end - first > longest) std::tie(centre, longest) = std::pair(sorted[first], end - first);
    }
    float spread = 0;
    for (const int32_t row : rows)
      spread += shares_.empty() ? std::abs(cells[row] - centre) : cells[row] != centre ? 1.F : 0.F;
    tree.values[2 * node] = centre;
    tree.values[2 * node + 1] = spread / static_cast<float>(rows.size());
  }
}

Index ColumnForest::main_predictor(Index columns) const {
  std::vector<Index> roots;
  for (const Tree& tree : trees_) {
    const Index feature = tree.nodes[0].cut.feature;
    if (!tree.is_leaf(0))
      roots.push_back(feature < columns ? feature : encodings_[feature - columns].column);
  }
  for (const Index column : roots) {
    if (2 * std::ranges::count(roots, column) > std::ssize(trees_)) return column;
  }
  return -1;
}

Expectation ColumnForest::predict(Index target, In<float> cells, View<uint8_t> bins) const {
  const Index n = cells.cols;
  const View<float> all = scratch_zeros<float>(3, n);
  const Expectation out{all.row(0), all.row(1), all.row(2)};
  if (trees_.empty()) {
    fill(all, NAN);
    return out;
  }
  const ScratchScope scope;
  uint8_t* encoded = bins[cells.rows];
  for (const auto& [column, of_level] : encodings_) {
    const auto known = static_cast<float>(of_level.size());
    for (Index i = 0; i < n; ++i) {
      const float level = cells[column][i];
      encoded[i] = level >= 0 && level < known
                       ? static_cast<uint8_t>(of_level[static_cast<size_t>(level)])
                       : 0;
    }
    encoded += bins.stride;
  }
  const View<uint32_t> leaves = scratch<uint32_t>(std::ssize(trees_), n);
  for (Index t = 0; t < leaves.rows; ++t) trees_[t].find_leaves(leaves[t], bins);
  shares_.empty() ? predict_number(out, cells[target], leaves)
                  : predict_level(out, cells[target], leaves);
  return out;
}

void ColumnForest::predict_number(const Expectation& out, const float* cells,
                                  In<uint32_t> leaves) const {
  const float share = 1 / static_cast<float>(leaves.rows);
  const ScratchScope scope;
  const View<float> own = scratch<float>(2, leaves.cols);
  // Tree by tree, so that its leaves stay in the cache.
  for (Index t = 0; t < leaves.rows; ++t) {
    const float* values = trees_[t].values.data();
    for (Index i = 0; i < leaves.cols; ++i) {
      own[0][i] = values[2 * size_t{leaves[t][i]}];
      own[1][i] = values[2 * size_t{leaves[t][i]} + 1];
    }
    add(out.value, own.row(0), share);
    add(out.spread, own.row(1), share);
    for (Index i = 0; i < leaves.cols; ++i)
      out.error[0][i] += share * std::max(std::abs(cells[i] - own[0][i]), own[1][i]);
  }
}

// A leaf knows its commonest level. The rest of it is shared among the others as the table is.
void ColumnForest::predict_level(const Expectation& out, const float* cells,
                                 In<uint32_t> leaves) const {
  const float share = 1 / static_cast<float>(leaves.rows);
  const auto share_of = [&](float level) {
    return level >= 0 && level < static_cast<float>(shares_.size())
               ? shares_[static_cast<size_t>(level)]
               : 0;
  };
  for (Index i = 0; i < leaves.cols; ++i) {
    const float own = share_of(cells[i]);
    float chance = 0;
    float spread = 0;
    float leader = 0;
    float lead = 0;
    for (Index t = 0; t < leaves.rows; ++t) {
      const float* leaf = &trees_[t].values[2 * size_t{leaves[t][i]}];
      const float held = 1 - leaf[1];
      chance += leaf[0] == cells[i] ? held : leaf[1] * own / (1.0001F - share_of(leaf[0]));
      spread += leaf[1];
      lead += leaf[0] == leader ? held : -held;
      leader = lead < 0 ? leaf[0] : leader;
      lead = std::abs(lead);
    }
    out.value[0][i] = leader;
    out.spread[0][i] = share * spread;
    out.error[0][i] = std::isnan(cells[i]) ? cells[i] : 1 - share * chance;
  }
}

void ColumnForest::serialize(const Node& node, Index columns) {
  node.list("encodings", encodings_, kMaxEncodings, [&](const Node& item, Encoding& encoding) {
    item.bounded("column", encoding.column, 0, columns - 1);
    item.floats("bins", encoding.bins);
    require(std::ranges::all_of(encoding.bins, [](float bin) { return bin >= 0 && bin < 256; }),
            "the model file is damaged: a level has an impossible bin");
  });
  serialize_trees(node, trees_, columns + std::ssize(encodings_), 2);
  node.floats("shares", shares_);
}

}  // namespace askance
