#include "tasks/fitted_regressor.h"

#include "compute/arithmetic.h"
#include "tasks/options.h"

namespace askance {
namespace {

constexpr Index kImportanceProbes = 1024;  // rows times columns

}  // namespace

void serialize(const Node& node, RegressorOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  node.choice("effort", options.effort, {"fast", "default", "thorough"});
  if (node.loading() && node.has("support")) options.support.emplace();
  if (!options.support) return;
  auto& [lower, upper] = *options.support;
  node.child("support").field("lower", lower);
  node.child("support").field("upper", upper);
  require(std::isfinite(lower.value_or(0)) && std::isfinite(upper.value_or(0)) &&
              lower.value_or(-INFINITY) < upper.value_or(INFINITY),
          "the support's bounds must be finite, with the lower one below the upper");
}

std::shared_ptr<Fitted> blank_regressor() { return std::make_shared<FittedRegressor>(); }

void FittedRegressor::serialize_options(const Node& node) { askance::serialize(node, options); }

void FittedRegressor::serialize(const Node& node, ThreadPool& pool) {
  serialize_target(node);
  support.serialize(node.child("support"));
  inputs.serialize(node.child("inputs"), map);
  ensemble.serialize(node, inputs.shape(), pool);
  correction.serialize(node.child("mean_correction"));
  frontier.serialize(node.child("frontier"), map.schema().used_count());
  trend.serialize(node.child("trend"));
  widening.serialize(node.child("widening"), frontier.entities());
  familiarity.serialize(node.child("familiarity"), map.features());
  recurrence.serialize(node.child("recurrence"));
  calibration.serialize(node.child("calibration"));
  attributor.serialize(node.child("background"), map.schema());
  node.field("importances", importances);
  require(importances.size() == map.schema().columns().size(),
          "the model file is damaged: its importances do not match its columns");
}

void FittedRegressor::predict(In<double> cells, const Prediction& out) const {
  const ScratchScope scope;
  const TargetSpace own = space();
  const View<float> features = map.encode<float>(cells);
  const std::span<const Departure> departures = frontier.departures(cells);
  const std::span<Relation> relations = scratch_records<Relation>(departures.size());
  std::ranges::transform(departures, relations.begin(), &Departure::relation);
  const Prediction members{out.mixture.row_range(0, ensemble.components()), out.model_variance};
  ensemble.predict(inputs.encode(cells, features), relations, members);
  correction.apply(members.mixture, own);
  carry_trend(members, departures, trend, own);
  widening.apply(members, departures, own);
  familiarity.add_broad_component(
      {out.mixture.row_range(0, ensemble.components() + 1), out.model_variance},
      familiarity.score(features, map.schema()), departures);
  recurrence.apply(out, cells);
}

void FittedRegressor::relate(Relation* out, In<double> cells) const {
  const ScratchScope scope;
  std::ranges::transform(frontier.departures(cells), out, &Departure::relation);
}

Mixture<double> FittedRegressor::predict_members(const Inputs<float>& given) const {
  const Prediction out = Prediction::in_scratch(ensemble.components(), given.cols());
  ensemble.predict(given, {}, out);
  return out.mixture;
}

Attributor::Predict FittedRegressor::mean_function() const {
  return [this](In<double> cells, double* out) {
    const ScratchScope scope;
    const Prediction prediction = Prediction::in_scratch(components(), cells.cols);
    predict(cells, prediction);
    std::ranges::copy(space().moments(prediction.mixture).span(), out);
  };
}

std::vector<double> measure_importances(const FittedRegressor& model, const Table& table,
                                        Random random, ThreadPool& pool) {
  const ScratchScope scope;
  const Schema& schema = model.map.schema();
  const Index wanted = std::clamp<Index>(kImportanceProbes / schema.used_count(), 8, 128);
  const WordedTable sample(schema, table.select(random.choose(wanted, table.rows())));
  const View<double> cells = sample.cells(0, sample.rows());
  const View<double> others = scratch_copy(cells);
  for (Index r = 0; r < others.rows; ++r)
    std::rotate(others[r], others[r] + 1, others[r] + others.cols);
  const auto distance = [](const Mixture<double>& a, const Mixture<double>& b) {
    const View<double> values = scratch<double>(1, a.cols());
    MixtureDistance<double>{values[0], a, b}.run();
    return dot<double>(values);
  };
  const Mixture<double> plain = model.predict_members(model.inputs.encode(cells));
  const double spread = distance(plain, plain);
  const auto change = [&](In<double> swapped) {
    const Mixture<double> moved = model.predict_members(model.inputs.encode(swapped));
    return std::max(2 * distance(plain, moved) - spread - distance(moved, moved), 0.0);
  };
  return permutation_importances(cells, others, schema, change, pool);
}

}  // namespace askance
