#pragma once

#include <span>

#include "askance/model.h"

namespace askance {

struct DetectorOptions : ModelOptions {
  /// The share of normal rows that may be flagged.
  double alpha = 0.01;
  /// The table is unlabelled and may hold anomalies of its own.
  bool contaminated = false;
};

/// Why rows are strange. Both are (rows, columns of the training table).
struct Explanation {
  /// Each column's share of a row's strangeness. A row adds up to 1, or to 0 if nothing is strange.
  Array contribution;
  /// What the cell would be in a normal row like this one, in the column's own units. A category is
  /// the position of its level, and an unused column is NaN.
  Array typical;
};

struct DetectorFit;

/// Finds strange rows, with nothing to tune: the latent variance of a sparse GP encoder.
class Detector : public Model {
 public:
  explicit Detector(const Model& model);

  static DetectorFit fit(const Table& rows, const DetectorOptions& options = {},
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

  /// `anomaly_score` and `explain` for rows of the training table, or of the one that it is a
  /// sample of. A gap, a level or a change that no other row has then counts as new.
  std::vector<double> own_score(const Table& rows, const Runtime& runtime = {}) const;
  Explanation explain_own(const Table& rows, const Runtime& runtime = {}) const;

  /// (rows, 2): a map, on the two main axes of the inducing points.
  Array embed(const Table& rows, const Runtime& runtime = {}) const;
};

struct DetectorFit {
  Detector detector;
  /// With `contaminated`, the score of each training row by a model that has not seen it.
  std::vector<double> training_scores;
};

}  // namespace askance
