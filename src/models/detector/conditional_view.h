#pragma once

#include "models/detector/variables.h"
#include "trees/column_models.h"

namespace askance {

// Judges each cell given the rest of its row, by the error of its column's forest against the
// errors of rows that the forest has not seen.
class ConditionalView {
 public:
  struct Scores {
    View<float> surprisals;  // (columns, n), on the scale of CellView's
    View<float> total;       // (1, n): the sum of the logarithms of the relative errors
  };
  // What the rest of the row predicts for each variable, (variables, n), and the range that holds
  // about nine in ten of a number's cells.
  struct Expected {
    View<float> value, low, high, surprisal;
  };

  ConditionalView() = default;
  // `values` is (variables, n), in random order.
  ConditionalView(const Variables& variables, In<float> values, const ForestRecipe& recipe,
                  Random random, ThreadPool& pool);

  bool empty() const { return models_.empty(); }
  // In scratch memory. Also fills `expected`, if it is given.
  Scores score(const Variables& variables, In<float> values,
               const Expected* expected = nullptr) const;
  // The variable that says most about this one, or -1.
  Index main_predictor(Index variable) const { return models_.main_predictor(variable); }

  void serialize(const Node& node, const Variables& variables);

 private:
  enum Row : Index { kMeanSpread, kUsualError, kLargeError, kSteepness, kRows };

  // Values that several rows share and that the forest never foresees, such as a holiday, with
  // their usual errors. Only what goes beyond that contradicts a row.
  struct Minorities {
    void discount(View<float> own_errors, const float* cells) const;

    std::vector<float> values;
    std::vector<float> errors;
  };

  static Minorities find_minorities(const Expectation& found, const float* cells, float mean_spread,
                                    float large_error);

  ColumnModels models_;
  std::vector<Minorities> minorities_;
  Matrix<float> table_;  // (variables, kRows)
};

}  // namespace askance
