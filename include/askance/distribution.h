#pragma once

#include <span>

#include "askance/model.h"

namespace askance {

struct Interval {
  double low;
  double high;
};

/// The least and the greatest value that a target can take. An empty one is no bound.
struct Bounds {
  std::optional<double> lower;
  std::optional<double> upper;
};

struct PredictiveRows;

/// The predictive distributions of a table's rows, in the target's own units. A row's results do
/// not depend on the other rows. Each `y` has a value for each row, and NaN gives NaN. A
/// Regressor's quantiles, intervals and samples are values that its target can take.
///
/// Small tables are predicted once. For large ones only the cells are kept, and each query predicts
/// them again, a tile at a time.
class Distribution {
 public:
  explicit Distribution(std::shared_ptr<const PredictiveRows> rows) : rows_(std::move(rows)) {}

  Index rows() const;
  /// The distributions of the given rows, in that order.
  Distribution select(std::span<const Index> rows) const;

  std::vector<double> mean(const Runtime& runtime = {}) const;
  std::vector<double> deviation(const Runtime& runtime = {}) const;
  /// The model's own uncertainty, which more training rows would remove.
  std::vector<double> model_deviation(const Runtime& runtime = {}) const;
  /// The rest: the squares of the two add up to that of `deviation`.
  std::vector<double> noise_deviation(const Runtime& runtime = {}) const;

  /// At a point mass, or for a target on a lattice, this is the logarithm of the chance of `y`.
  std::vector<double> log_density(std::span<const double> y, const Runtime& runtime = {}) const;
  /// The chance of at most `y`.
  std::vector<double> cdf(std::span<const double> y, const Runtime& runtime = {}) const;
  /// The continuous ranked probability score. Lower is better.
  std::vector<double> crps(std::span<const double> y, const Runtime& runtime = {}) const;

  /// (rows, levels), for levels strictly between 0 and 1.
  Array quantile(std::span<const double> levels, const Runtime& runtime = {}) const;
  /// (rows, 2), with equal tails. A Regressor's intervals are calibrated on held-out rows.
  Array interval(double coverage, const Runtime& runtime = {}) const;
  /// The shortest set that holds `coverage`, to half a percent: an interval for each mode in it.
  std::vector<std::vector<Interval>> highest_density(double coverage,
                                                     const Runtime& runtime = {}) const;
  /// (rows, count)
  Array sample(Index count, uint64_t seed, const Runtime& runtime = {}) const;

  /// For bindings to other languages.
  const PredictiveRows& contents() const { return *rows_; }

 private:
  std::shared_ptr<const PredictiveRows> rows_;
};

/// The options that every model of a target has.
struct PredictorOptions : ModelOptions {
  /// The target's name. It is only kept, for whoever uses the model later.
  std::string target;
};

/// A fitted model of a target.
class Predictor : public Model {
 public:
  explicit Predictor(const Model& model);

  Distribution predict(const Table& rows, const Runtime& runtime = {}) const;
  /// How many training rows were left out because their target was NaN.
  Index rows_without_target() const;
};

}  // namespace askance
