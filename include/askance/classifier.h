#pragma once

#include "askance/dataset.h"
#include "askance/regressor.h"

namespace askance {

struct ClassifierOptions : PredictorOptions {
  /// Trades time for accuracy.
  Effort effort = Effort::kDefault;
  /// The names of the classes. A target is a position in this list. If it is empty, the classes are
  /// called 0, 1 and so on, up to the highest target.
  std::vector<std::string> classes;
  /// What the names spell. It is only kept, for whoever uses the model later.
  ColumnKind label_kind = ColumnKind::kText;
};

/// One kind of model in a Classifier.
struct ClassMemberSummary {
  std::string name;
  double weight = 0;
  /// Its own log loss on held-out rows.
  double validation_log_loss = 0;
};

/// Whose share of true classes a set must hold.
enum class SetCoverage {
  kOverall,   ///< of all rows together, so that a rare class may often be left out
  kEachClass  ///< of the rows of every class
};

/// Each column's part in the chance of one class for each row.
struct ClassAttribution {
  /// For each row, that class's mean chance for some typical training rows.
  std::vector<double> baselines;
  /// (rows, columns of the training table). A row's baseline and parts add up to its chance.
  Array parts;
};

struct ClassifierFit;

/// Calibrated chances and conformal sets of classes, with nothing to tune: boosted trees, a neural
/// network and a linear model, weighed on held-out rows.
class Classifier : public Model {
 public:
  explicit Classifier(const Model& model);

  /// Rows whose target is NaN, or whose weight is zero, are left out.
  static ClassifierFit fit(const Dataset& data, const ClassifierOptions& options = {},
                           const Runtime& runtime = {});

  std::vector<std::string> classes() const;

  /// (rows, classes). Each row adds up to one.
  Array predict_proba(const Table& rows, const Runtime& runtime = {}) const;
  /// The position of each row's likeliest class.
  std::vector<Index> predict(const Table& rows, const Runtime& runtime = {}) const;
  /// (rows, classes), with 1 for the classes of each row's set and 0 for the others. The sets hold
  /// the true class of about `coverage` of new rows, or more. Each has the likeliest class.
  Array predict_set(const Table& rows, double coverage = 0.9,
                    SetCoverage scope = SetCoverage::kOverall, const Runtime& runtime = {}) const;
  /// How unlikely each label is, given its row: minus the logarithm of its chance, and how often a
  /// right label is as unlikely. NaN gives NaN. A position past the classes is an unknown label.
  Scored surprise(const Table& rows, std::span<const double> labels,
                  const Runtime& runtime = {}) const;
  /// Sampled Shapley values of the chance of the class at position `label`, or else of each row's
  /// likeliest class.
  ClassAttribution explain(const Table& rows, std::optional<Index> label = {},
                           const Runtime& runtime = {}) const;

  /// The least that `surprise` can give.
  double smallest_p_value() const;
  /// The estimated share of the training labels that are wrong, whatever their rows hold.
  double label_noise() const;
  Index rows_without_target() const;
  std::vector<ClassMemberSummary> members() const;
  /// For each column of the training table, its share of how far chances move when a column is
  /// taken from another row.
  std::vector<double> importances() const;
};

struct ClassifierFit {
  Classifier classifier;
  /// Of the training rows' own labels, each by models that did not train on its row.
  Scored training_surprise;
};

}  // namespace askance
