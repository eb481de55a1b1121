#pragma once

#include "models/detector/recipe.h"
#include "models/detector/variables.h"

namespace askance {

// Judges each cell against its own column alone, by its surprisal: minus the logarithm of the share
// of training cells that are as far out, or of levels as rare. A kind of cell that training never
// had (a gap, a level, a change) has a share far below that of one row.
class CellView {
 public:
  struct Scores {
    View<float> surprisals;  // (columns, n)
    View<float> rarity;      // (1, n): the sum of minus the log shares of their exact values
  };

  CellView() = default;
  // `values` is (variables, n), in random order.
  CellView(const Variables& variables, In<float> values, const CellRecipe& recipe,
           ThreadPool& pool);

  // In scratch memory.
  Scores score(const Variables& variables, In<float> values) const;
  // From here on, a surprisal is that of a kind of cell that training never had.
  float unprecedented() const { return static_cast<float>(unprecedented_); }

  void serialize(const Node& node, const Variables& variables);

 private:
  struct Marginal {
    // Of a missing cell, an unreadable one and then, for levels, of each and of an unseen one.
    std::vector<float> surprisals;
    std::vector<float> tails;     // a number's, as CellSurprisal takes them, or empty
    std::vector<float> rarities;  // minus the log count of each level, or empty
    // A number's distinct values, or none, and how many cells lie below each and in all.
    std::vector<float> values;
    std::vector<float> counts;
  };

  static Marginal fit(const Variable& variable, std::span<const float> values,
                      const CellRecipe& recipe);
  static void count_exactly(View<float> surprisals, View<float> rarity, const Marginal& marginal,
                            const float* values);

  std::vector<Marginal> marginals_;
  double unprecedented_ = 0;
};

}  // namespace askance
