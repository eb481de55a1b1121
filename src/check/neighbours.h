#pragma once

#include <array>

#include "check/letters.h"
#include "table/key_index.h"

namespace askance::checking {

// Finds the common texts that a text may be a slip of, in time that depends on its length alone.
// Two texts one edit apart become equal when at most one character is dropped from each
// (symmetric deletion). Only the commonest few are searched for more edits than that.
class Neighbours {
 public:
  // Texts are added from the commonest down, and only the first with a given key is kept.
  void add(TextView text, Index position, bool far);
  // Candidates, without repeats. Those added as `far` may be up to `limit` edits away.
  std::vector<Index> near(TextView text, Index limit) const;

 private:
  using Histogram = std::array<uint8_t, 32>;
  static Histogram histogram_of(TextView text);

  KeyIndex keys_;
  std::vector<std::pair<Histogram, Index>> far_;
};

}  // namespace askance::checking
