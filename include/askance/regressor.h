#pragma once

#include "askance/dataset.h"
#include "askance/distribution.h"

namespace askance {

struct RegressorOptions : PredictorOptions {
  /// Trades time for accuracy.
  Effort effort = Effort::kDefault;
  /// The target's bounds. Without this, they are inferred where the rows show them.
  std::optional<Bounds> support;
};

/// The values that a Regressor's target can take.
struct SupportSummary {
  Bounds bounds;
  /// Every value is a multiple of this, unless it is zero.
  double step = 0;
  /// Values that many targets share exactly, the commonest first.
  std::vector<double> point_masses;
};

/// Each column's part in each prediction. A row's parts and the baseline add up to its prediction.
struct Attribution {
  /// The mean prediction for some typical training rows.
  double baseline = 0;
  /// (rows, columns of the training table)
  Array parts;
};

/// One kind of model in a Regressor's mixture.
struct MemberSummary {
  std::string name;
  double weight = 0;
  /// Its own CRPS on held-out rows, in deviations of the target.
  double validation_crps = 0;
};

/// Scores, where higher is stranger, and the share of held-out training rows that scored as high.
struct Scored {
  std::vector<double> scores;
  std::vector<double> p_values;
};

/// Has a mixture's members trained elsewhere. It returns `Regressor::train_member(job, i)` for each
/// `i` below `count`, from any processes of this release.
using MemberDelegate = std::function<std::vector<std::string>(const std::string& job, Index count)>;

/// Predictive distributions with nothing to tune: a validation-weighted mixture of GP models and
/// boosted trees.
class Regressor : public Predictor {
 public:
  explicit Regressor(const Model& model);

  /// Rows whose target is NaN, or whose weight is zero, are left out.
  static Regressor fit(const Dataset& data, const RegressorOptions& options = {},
                       const Runtime& runtime = {}, const MemberDelegate& delegate = {});
  static Regressor fit(const Table& rows, std::span<const double> target,
                       const RegressorOptions& options = {}, const Runtime& runtime = {},
                       const MemberDelegate& delegate = {});
  static std::string train_member(std::string_view job, Index index, const Runtime& runtime = {});

  /// The same model, with its intervals and p-values calibrated on these rows alone. They hold for
  /// rows like these, provided that the model was not fitted on them.
  Regressor calibrate(const Dataset& data, const Runtime& runtime = {}) const;

  /// Each column's part in each row's mean, as sampled Shapley values.
  Attribution explain(const Table& rows, const Runtime& runtime = {}) const;
  /// How unlike the training rows each input is. An unreadable cell counts, and being later does
  /// not.
  Scored unfamiliarity(const Table& rows, const Runtime& runtime = {}) const;
  /// How unlikely each target is, given its row. NaN gives NaN.
  Scored surprise(const Table& rows, std::span<const double> target,
                  const Runtime& runtime = {}) const;
  /// The least that `surprise` can give.
  double smallest_p_value() const;

  SupportSummary support() const;
  std::vector<MemberSummary> members() const;
  /// For each column of the training table, its share of how far predictions move when a column is
  /// taken from another row.
  std::vector<double> importances() const;
};

}  // namespace askance
