#pragma once

#include <optional>

#include "trees/tree.h"

namespace askance {

// Trees that ask only a few different questions, as oblivious ones do. The answers are the bits of
// a position in a table of leaves. No question waits for another, and many rows answer one at once.
class DecisionTables {
 public:
  // None, if any tree asks more questions than a byte has bits. A leaf has `width` values.
  static std::optional<DecisionTables> of(std::span<const Tree> trees, Index width);

  // Adds each row's leaves to `sums`, which is (n, width) without padding, in the trees' order.
  void add_leaves(float* sums, In<uint8_t> bins) const;

 private:
  void lay_out_by_question();
  void add_to_row(float* sums, In<uint8_t> column) const;

  Index width_ = 0;
  std::vector<uint8_t> sizes_;  // each tree's number of questions
  std::vector<Cut> cuts_;
  std::vector<Index> starts_;  // each tree's first leaf
  std::vector<float> values_;

  // For one row at a time: the features that are asked about, and the cuts as (questions, trees),
  // with positions in that list. They are empty if a byte cannot hold those.
  std::vector<uint16_t> asked_;
  Matrix<uint8_t> features_;
  Matrix<uint8_t> lows_;
  Matrix<uint8_t> widths_;
};

}  // namespace askance
