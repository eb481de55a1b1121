#include "trees/boosting_tables.h"

#include "compute/scratch.h"
#include "compute/tree_rows.h"

namespace askance {
namespace {

constexpr size_t kMaxCuts = 8;
// Fewer rows would not fill a vector.
constexpr Index kFewRows = 16;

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
    out.starts_.push_back(std::ssize(out.values_) / width);
    for (size_t answers = 0; answers < size_t{1} << cuts.size(); ++answers) {
      uint32_t node = 0;
      while (!tree.is_leaf(node)) node = tree.nodes[node].left + ((answers >> bits[node]) & 1);
      const auto leaf = tree.values.begin() + node * width;
      out.values_.insert(out.values_.end(), leaf, leaf + width);
    }
    out.sizes_.push_back(static_cast<uint8_t>(cuts.size()));
    out.cuts_.insert(out.cuts_.end(), cuts.rbegin(), cuts.rend());  // the highest bit first
  }
  out.lay_out_by_question();
  return out;
}

void DecisionTables::lay_out_by_question() {
  for (const Cut& cut : cuts_) asked_.push_back(cut.feature);
  std::ranges::sort(asked_);
  asked_.erase(std::unique(asked_.begin(), asked_.end()), asked_.end());
  asked_.shrink_to_fit();
  if (asked_.empty() || asked_.size() > UINT8_MAX) return asked_.clear();
  const Index questions = std::ranges::max(sizes_);
  features_ = lows_ = widths_ = Matrix<uint8_t>(questions, std::ssize(sizes_));
  fill<uint8_t>(widths_, Cut().width);  // a smaller tree begins with questions that all answer 0
  const Cut* cut = cuts_.data();
  for (Index t = 0; t < features_.cols; ++t) {
    for (Index q = questions - sizes_[t]; q < questions; ++q, ++cut) {
      features_[q][t] =
          static_cast<uint8_t>(std::ranges::lower_bound(asked_, cut->feature) - asked_.begin());
      lows_[q][t] = cut->low;
      widths_[q][t] = cut->width;
    }
  }
}

void DecisionTables::add_to_row(float* sums, In<uint8_t> column) const {
  const ScratchScope scope;
  const View<uint8_t> bins = scratch<uint8_t>(1, std::ssize(asked_));
  std::ranges::transform(asked_, bins[0], [&](Index f) { return *column[f]; });
  TableLeaves<float>{
      {sums, 1, width_, width_}, bins, features_, lows_, widths_, starts_.data(), values_.data()}
      .run();
}

void DecisionTables::add_leaves(float* __restrict sums, In<uint8_t> bins) const {
  const Index n = bins.cols;
  const Index width = width_;
  if (n < kFewRows && !asked_.empty()) {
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
