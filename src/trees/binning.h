#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compute/matrix.h"

namespace askance {

class Node;

// Turns a column into the byte-sized bins that trees split on. Bin 0 holds the missing cells.
class Binning {
 public:
  static constexpr Index kMaxBins = 256;

  // For a category, whose cells are the positions of its levels, the most frequent first. All the
  // rarest levels share the last bin.
  Binning() = default;
  // For a number: bins of about equal counts in `sample`, and one for each value if there are few.
  explicit Binning(std::span<const float> sample);

  bool is_ordered() const { return !edges_.empty(); }
  void apply(uint8_t* bins, std::span<const float> cells) const;

  void serialize(const Node& node);

 private:
  // Bin b + 1 starts above edge b. The first is the lowest float, and the highest pads them to a
  // power of two.
  std::vector<float> edges_;
};

}  // namespace askance
