#pragma once

#include "askance/distribution.h"

namespace askance {

enum class Effort { kFast, kDefault, kThorough };

struct RegressorOptions : PredictorOptions {
  /// Trades time for accuracy.
  Effort effort = Effort::kDefault;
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

/// Predictive distributions with nothing to tune: a validation-weighted mixture of GP models.
class Regressor : public Predictor {
 public:
  explicit Regressor(const Model& model);

  /// Rows whose target is NaN are left out.
  static Regressor fit(const Table& rows, std::span<const double> target,
                       const RegressorOptions& options = {}, const Runtime& runtime = {},
                       const MemberDelegate& delegate = {});
  static std::string train_member(std::string_view job, Index index, const Runtime& runtime = {});

  /// How unlike the training rows each input is.
  Scored unfamiliarity(const Table& rows, const Runtime& runtime = {}) const;
  /// How unlikely each target is, given its row. NaN gives NaN.
  Scored surprise(const Table& rows, std::span<const double> target,
                  const Runtime& runtime = {}) const;
  /// The least that `surprise` can give.
  double smallest_p_value() const;

  std::vector<MemberSummary> members() const;
  /// For each column of the training table, its share of how far predictions move when a column is
  /// taken from another row.
  std::vector<double> importances() const;
};

}  // namespace askance
