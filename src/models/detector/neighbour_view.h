#pragma once

#include "models/detector/recipe.h"
#include "models/detector/variables.h"

namespace askance {

// The mean distance to the nearest training rows. Each variable adds only the logarithm of its
// difference, so agreeing closely in most of them counts for more than differing in one.
//
// The search is approximate, as in an inverted file: a row goes to the nearest of a few pivots, and
// is compared with the training rows nearest to that.
class NeighbourView {
 public:
  NeighbourView() = default;
  // `values` is (variables, n), in random order.
  NeighbourView(const Variables& variables, In<float> values, const NeighbourRecipe& recipe,
                ThreadPool& pool);

  Index stored_rows() const { return rows_.cols; }
  void score(float* out, In<float> values) const;

  void serialize(const Node& node, Index variables, ThreadPool& pool);

 private:
  enum Row : Index { kGain, kCap, kRows };

  // (n, variables), in scratch memory: times their gains, with the centre for a missing value.
  View<float> queries(In<float> values) const;
  void build_lists(ThreadPool& pool);

  Index neighbours_ = 0;
  Index pivots_ = 0;  // the first rows
  Index list_size_ = 0;
  Matrix<float> metric_;  // (kRows, variables)
  Matrix<float> rows_;    // (variables, rows), as `queries` gives them
  std::vector<Matrix<float>> lists_;
};

}  // namespace askance
