#pragma once

#include "askance/regressor.h"

namespace askance {

/// Scores a table's own targets, each by a model that has not seen its row (cross-fitting).
///
/// Gross errors in the training rows teach a model to expect them, and in its calibration rows they
/// take the smallest p-values, so that only a fixed share could be flagged. So rows that stand far
/// beyond the rest are set aside, the models are fitted again, and p-values are ranks among the
/// rest. Those of the far rows come from an exponential tail.
///
/// Rows are known by their `positions` in the whole table, so that it can be scored in parts.
class CrossFitRegressor {
 public:
  /// `data` is the table or a sample of it, at ascending `positions`. No target is NaN. Rows of one
  /// group share a fold.
  static CrossFitRegressor fit(const Dataset& data, std::span<const Index> positions,
                               const RegressorOptions& options = {}, const Runtime& runtime = {},
                               const MemberDelegate& delegate = {});

  const std::vector<Regressor>& models() const;
  /// For each row, which of `models` has seen neither it nor a copy of it.
  std::vector<Index> folds(const Table& rows, std::span<const double> target,
                           std::span<const Index> positions) const;
  /// How unlikely each target is, given its row. NaN gives NaN.
  Scored surprise(const Table& rows, std::span<const double> target,
                  std::span<const Index> positions, const Runtime& runtime = {}) const;

  /// For another process of the same release.
  std::vector<std::string> to_bytes() const;
  static CrossFitRegressor from_bytes(const std::vector<std::string>& pieces);

 private:
  struct State;
  explicit CrossFitRegressor(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace askance
