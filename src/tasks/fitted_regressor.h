#pragma once

#include "models/attribution.h"
#include "models/ensemble/ensemble.h"
#include "models/regressor/calibration.h"
#include "models/regressor/mean_correction.h"
#include "models/regressor/recurrence.h"
#include "models/regressor/widening.h"
#include "tasks/predictor.h"

namespace askance {

// A prediction passes through these parts in order: the inputs, the ensemble, the mean's
// correction, the trend and the widening for a row beyond the frontier, the broad component, and
// the spike of a recurring record.
struct FittedRegressor : FittedPredictor {
  std::string kind() const override { return "Regressor"; }
  void serialize_options(const Node& node) override;
  void serialize(const Node& node, ThreadPool& pool) override;

  Index stored_rows() const override { return ensemble.stored_rows() + familiarity.stored_rows(); }

  Index components() const override { return ensemble.components() + 1 + recurrence.components(); }
  void predict(In<double> cells, const Prediction& out) const override;
  void relate(Relation* out, In<double> cells) const override;
  double interval_size(double coverage, Relation relation) const override {
    return calibration.interval_size(coverage, relation, support);
  }

  // The ensemble's own prediction, as for rows like the training rows, in scratch memory.
  Mixture<double> predict_members(const Inputs<float>& given) const;
  // The mean of `predict`, in the target's units.
  Attributor::Predict mean_function() const;

  void fit(const Dataset& data, const MemberDelegate& delegate, ThreadPool& pool);

  RegressorOptions options;
  InputMap inputs;
  Ensemble ensemble;
  MeanCorrection correction;
  Frontier frontier;
  Trend trend;
  Widening widening;
  Familiarity familiarity;
  Recurrence recurrence;
  Calibration calibration;
  Attributor attributor;
  std::vector<double> importances;
};

// The energy distance between a row's prediction and that with one column swapped in from another
// row, as a share of all columns'. Unlike a change of the mean, it also sees one of spread or
// shape.
std::vector<double> measure_importances(const FittedRegressor& model, const Table& table,
                                        Random random, ThreadPool& pool);

}  // namespace askance
