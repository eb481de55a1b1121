#pragma once

#include "check/equation_judge.h"
#include "check/level_model.h"
#include "check/row_predictor.h"

namespace askance::checking {

// Holds a row to its equations and to what the column models predict for it.
class RowChecks {
 public:
  RowChecks() = default;
  RowChecks(const Sheet& sample, const Profiles& profiles, double dirt, Random random,
            ThreadPool& pool);

  void judge(const Sheet& sheet, std::span<const Index> rows, const Profiles& profiles,
             const Contradictions& contradictions, Suspicions& suspicions) const;

 private:
  // A row's prediction for each column, or null.
  using RowPredictions = std::vector<const Prediction*>;

  void judge_numbers(const Sheet& sheet, Index row, const RowPredictions& predictions,
                     const Profiles& profiles, const Contradictions& contradictions,
                     Suspicions& suspicions) const;
  Suspicion judge_beside_standing(const Sheet& sheet, Index row, Index column,
                                  const ColumnProfile& profile) const;

  std::vector<NumberColumn> columns_;
  RowPredictor predictor_;
  // For each column, by the row's prediction if there is one, and by the column alone.
  std::vector<NumberModel> by_row_, alone_;
  std::vector<LevelModel> levels_;
  std::vector<Equation> equations_;
  double dirt_ = 0;
};

}  // namespace askance::checking
