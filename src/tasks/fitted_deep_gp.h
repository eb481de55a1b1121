#pragma once

#include "models/deep_gp/first_stage.h"
#include "models/deep_gp/predictive.h"
#include "tasks/predictor.h"
#include "tasks/training_rows.h"

namespace askance {

template <class T>
struct TypedDeepGp : PredictiveStack<T> {
  Scaling<T> scaling;
  FirstStage<T> first_stage;
};

// What a public `DeepGP` holds.
struct FittedDeepGp : FittedPredictor {
  std::string kind() const override { return "DeepGP"; }
  void serialize_options(const Node& node) override { askance::serialize(node, options); }
  void serialize(const Node& node, ThreadPool& pool) override;

  Index stored_rows() const override;
  Index components() const override;
  void predict(In<double> cells, const Prediction& out) const override;

  Array sample_functions(const Table& table, Index count, Random random, bool from_prior,
                         ThreadPool& pool) const;
  // Each row's term of the bound on the standardised target, as a mean over `draws`.
  std::vector<double> row_terms(const MatchedTable& table, std::span<const double> y, Index draws,
                                ThreadPool& pool) const;
  // Of the target, whose scale is linear.
  double target_deviation() const { return 1 / scale.slope(0); }

  DeepGPOptions options;
  TrainingSummary training;
  double total_weight = 0;  // of the training rows
  EitherPrecision<TypedDeepGp> typed;
};

inline const FittedDeepGp& as_deep_gp(const Fitted& fitted) {
  return static_cast<const FittedDeepGp&>(fitted);
}

}  // namespace askance
