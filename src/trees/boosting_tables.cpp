#include "trees/boosting_tables.h"

#include "compute/scratch.h"

namespace askance {
namespace {

constexpr size_t kMaxCuts = 8;
// Fewer rows do not pay for setting up a vector loop.
constexpr Index kFewRows = 4;

}  // namespace

std::optional<DecisionTables> DecisionTables::of(std::span<const Tree> trees, Index width) {
  DecisionTables out;
  out.width_ = width;
  for (const Tree& tree : trees) {
    std::vector<Cut> cuts;
    std::vector<size_t> bits(tree.nodes.size());
    for (Index node = 0; node < std::ssize(tree.nodes); ++node) {
      if (tree.is_leaf(node)) continue;
      const Cut cut = tree.nodes[node].cut;
      const auto same = [&](Cut other) {
        return other.feature == cut.feature && other.low == cut.low && other.width == cut.width;
      };
      bits[node] = std::ranges::find_if(cuts, same) - cuts.begin();
      if (bits[node] == kMaxCuts) return {};
      if (bits[node] == cuts.size()) cuts.push_back(cut);
    }
    for (size_t answers = 0; answers < size_t{1} << cuts.size(); ++answers) {
      uint32_t node = 0;
      while (!tree.is_leaf(node)) node = tree.nodes[node].left + ((answers >> bits[node]) & 1);
      const auto leaf = tree.values.begin() + node * width;
      out.values_.insert(out.values_.end(), leaf, leaf + width);
    }
    out.sizes_.push_back(static_cast<uint8_t>(cuts.size()));
    out.cuts_.insert(out.cuts_.end(), cuts.rbegin(), cuts.rend());  // the highest bit first
  }
  return out;
}

// The leaves are found before any is read, so that many misses of the cache overlap.
void DecisionTables::add_to_row(float* sums, In<uint8_t> column) const {
  const ScratchScope scope;
  uint8_t* __restrict bins = scratch<uint8_t>(1, column.rows)[0];
  for (Index f = 0; f < column.rows; ++f) bins[f] = *column[f];
  const std::span<size_t> leaves = scratch<size_t>(1, std::ssize(sizes_)).span();
  const Cut* cut = cuts_.data();
  for (size_t t = 0, first = 0; t < leaves.size(); first += size_t{1} << sizes_[t++]) {
    size_t answers = 0;
    for (const Cut* end = cut + sizes_[t]; cut != end; ++cut)
      answers += answers + (cut->goes_right(bins[cut->feature]) ? 1 : 0);
    leaves[t] = first + answers;
  }
  for (Index k = 0; k < width_; ++k) {
    float sum = sums[k];
    for (const size_t leaf : leaves) sum += values_[leaf * width_ + k];
    sums[k] = sum;
  }
}

void DecisionTables::add_leaves(float* __restrict sums, In<uint8_t> bins) const {
  const Index n = bins.cols;
  const Index width = width_;
  if (n < kFewRows) {
    for (Index i = 0; i < n; ++i) add_to_row(sums + i * width, bins.col_range(i, 1));
    return;
  }
  const ScratchScope scope;
  uint8_t* __restrict answers = scratch<uint8_t>(1, n)[0];
  const Cut* next = cuts_.data();
  const float* values = values_.data();
  for (const uint8_t size : sizes_) {
    std::fill_n(answers, n, 0);
    for (const Cut cut : std::span(next, size)) {
      const uint8_t* __restrict asked = bins[cut.feature];
      for (Index i = 0; i < n; ++i)
        answers[i] = static_cast<uint8_t>(2 * answers[i] + (cut.goes_right(asked[i]) ? 1 : 0));
    }
    if (width == 1) {
      for (Index i = 0; i < n; ++i) sums[i] += values[answers[i]];
    } else {
      for (Index i = 0; i < n; ++i) {
        for (Index k = 0; k < width; ++k) sums[i * width + k] += values[answers[i] * width + k];
      }
    }
    next += size;
    values += width << size;
  }
}

}  // namespace askance
