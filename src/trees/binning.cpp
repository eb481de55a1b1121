#include "trees/binning.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "compute/sorted_search.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr float kHighest = std::numeric_limits<float>::max();

}  // namespace

Binning::Binning(std::span<const float> sample) : edges_{-kHighest} {
  std::vector<float> sorted;
  std::ranges::copy_if(sample, std::back_inserter(sorted), [](float x) { return !std::isnan(x); });
  std::ranges::sort(sorted);
  const Index n = std::ssize(sorted);
  Index changes_left = 0;
  for (Index i = 1; i < n; ++i) changes_left += sorted[i] > sorted[i - 1] ? 1 : 0;
  for (Index i = 1, first = 0; i < n; ++i) {
    if (sorted[i] == sorted[i - 1]) continue;
    const Index bins_left = kMaxBins - 1 - std::ssize(edges_);
    if (bins_left > 0 &&
        (changes_left <= bins_left || (i - first) * (bins_left + 1) >= n - first)) {
      const float middle = std::midpoint(sorted[i - 1], sorted[i]);
      edges_.push_back(middle < sorted[i] ? middle : sorted[i - 1]);
      first = i;
    }
    --changes_left;
  }
  edges_.resize(std::bit_ceil(edges_.size()), kHighest);
}

void Binning::apply(uint8_t* bins, std::span<const float> cells) const {
  if (!is_ordered()) {
    std::ranges::transform(cells, bins, [](float level) {
      return static_cast<uint8_t>(level >= 0 ? std::min<float>(level + 1, kMaxBins - 1) : 0);
    });
    return;
  }
  count_below(edges_, cells, [&](size_t i, size_t below) {
    bins[i] = static_cast<uint8_t>(std::isnan(cells[i]) ? 0 : std::max<size_t>(below, 1));
  });
}

void Binning::serialize(const Node& node) {
  node.floats("edges", edges_);
  require(edges_.empty() || (std::has_single_bit(edges_.size()) && std::ssize(edges_) <= kMaxBins),
          "the model file is damaged: a column has an impossible number of bins");
}

}  // namespace askance
