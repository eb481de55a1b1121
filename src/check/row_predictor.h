#pragma once

#include "check/number_model.h"
#include "table/normalising_scale.h"
#include "trees/column_models.h"

namespace askance::checking {

// Predicts each number, and each category of few levels, from the rest of its row, by the column
// models. They are fitted on each half of the rows, and a row's own cells decide its half, so
// neither it nor a copy vouches for it.
class RowPredictor {
 public:
  RowPredictor() = default;
  RowPredictor(const Sheet& sample, const Profiles& profiles,
               const std::vector<NumberColumn>& numbers, std::span<const Index> order,
               Random random, ThreadPool& pool);

  bool predicts(Index column) const;
  void stop_predicting(Index column) { inputs_[column].role.predicted = false; }
  // For each column that it predicts, a prediction for each of `rows`.
  std::vector<std::vector<Prediction>> predict(const Sheet& sheet,
                                               std::span<const Index> rows) const;

 private:
  struct Input {
    ColumnRole role;
    NormalisingScale scale;
    double standing = NAN;
    // A level's position by its count, if it is common enough to learn from.
    std::vector<float> ranks;
    std::vector<int32_t> ranked_levels;
  };

  void encode(View<float> out, const Sheet& sheet, std::span<const Index> rows) const;
  std::array<std::vector<Index>, 2> halves_of(const Sheet& sheet,
                                              std::span<const Index> rows) const;

  std::vector<Input> inputs_;
  // Each is fitted without its own half.
  std::array<ColumnModels, 2> models_;
  Random random_;
};

}  // namespace askance::checking
