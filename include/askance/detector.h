#pragma once

#include <span>

#include "askance/dataset.h"
#include "askance/model.h"

namespace askance {

struct DetectorOptions : ModelOptions {
  /// The share of normal rows that may be flagged.
  double alpha = 0.01;
  /// The table is unlabelled and may hold anomalies of its own.
  bool contaminated = false;
  /// `kFast` has only the views of the encoder and of single cells. There is no `kThorough`.
  Effort effort = Effort::kDefault;
};

/// Why rows are strange. Each array is (rows, columns of the training table).
struct Explanation {
  /// Each column's share of a row's strangeness. A row adds up to 1, or to 0 if nothing is strange.
  Array contribution;
  /// What the row's other cells predict for this one, in the column's own units. A category is
  /// the position of its level, and an unused column is NaN.
  Array typical;
  /// The range that holds about nine in ten of such rows' numbers or times. NaN where it is
  /// unknown.
  Array low;
  Array high;
  /// For each column, the one that says most about it, or -1.
  std::vector<Index> main_predictors;
};

struct DetectorFit;

/// Finds strange rows, with nothing to tune. It pools the latent variance of a sparse GP encoder
/// with views of single cells, of near neighbours, and of each cell given the rest.
class Detector : public Model {
 public:
  explicit Detector(const Model& model);

  static DetectorFit fit(const Table& rows, const DetectorOptions& options = {},
                         const Runtime& runtime = {});
  /// The target, if any, holds a review's verdicts: 1 for an anomaly, 0 for an ordinary row, and
  /// NaN for the rest. Rows of one group do not calibrate each other. There must be no weights.
  static DetectorFit fit(const Dataset& data, const DetectorOptions& options = {},
                         const Runtime& runtime = {});

  /// Higher is stranger.
  std::vector<double> anomaly_score(const Table& rows, const Runtime& runtime = {}) const;
  /// For each score, the chance that a normal row scores at least as high.
  std::vector<double> p_values(std::span<const double> scores) const;
  /// A row is flagged when its score is above this, which is when its p-value is at most `alpha()`.
  /// No score is, if `alpha()` is below `smallest_p_value()`.
  double threshold() const;
  double smallest_p_value() const;
  double alpha() const { return alpha_.value_or(0); }
  /// The same model at another false-alarm rate.
  Detector with_alpha(double alpha) const;

  Explanation explain(const Table& rows, const Runtime& runtime = {}) const;

  /// A row never vouches for itself, so the training table's own rows need nothing else.
  std::vector<double> own_score(const Table& rows, const Runtime& runtime = {}) const {
    return anomaly_score(rows, runtime);
  }
  Explanation explain_own(const Table& rows, const Runtime& runtime = {}) const {
    return explain(rows, runtime);
  }

  /// (rows, 2): a map, on the two main axes of the inducing points.
  Array embed(const Table& rows, const Runtime& runtime = {}) const;
};

struct DetectorFit {
  Detector detector;
  /// With `contaminated`, the score of each training row by a model that has not seen it.
  std::vector<double> training_scores;
};

}  // namespace askance
