#include "table/datasets.h"
#include "tasks/fitted_regressor.h"
#include "tasks/options.h"

namespace askance {
namespace {

// A conformal calibration gains nothing from more rows, and the model keeps their scores.
constexpr Index kMaxCalibrationRows = 20'000;

const FittedRegressor& own(const std::shared_ptr<const Fitted>& fitted) {
  return static_cast<const FittedRegressor&>(*fitted);
}

// Calls task(prediction, cells, first) on each tile.
template <class Task>
void for_predictions(const FittedRegressor& model, const Table& rows, const Runtime& runtime,
                     const Task& task) {
  model.for_worded_tiles(
      rows, runtime, model.tile_rows(rows.rows()), [&](In<double> cells, Index first) {
        const Prediction prediction = Prediction::in_scratch(model.components(), cells.cols);
        model.predict(cells, prediction);
        task(prediction.mixture, cells, first);
      });
}

}  // namespace

Regressor::Regressor(const Model& model) : Predictor(model) {
  require_kind<FittedRegressor>(*fitted_, "a Regressor");
}

Regressor Regressor::fit(const Dataset& data, const RegressorOptions& options,
                         const Runtime& runtime, const MemberDelegate& delegate) {
  validate(options);
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedRegressor>();
  fitted->options = options;
  fitted->fit(data, delegate, pool);
  return Regressor(Model(fitted));
}

Regressor Regressor::fit(const Table& rows, std::span<const double> target,
                         const RegressorOptions& options, const Runtime& runtime,
                         const MemberDelegate& delegate) {
  return fit(Dataset{rows, {target.begin(), target.end()}}, options, runtime, delegate);
}

Regressor Regressor::calibrate(const Dataset& given, const Runtime& runtime) const {
  const FittedRegressor& self = own(fitted_);
  check_dataset(given);
  if (self.options.support) check_bounds(given.target, *self.options.support);
  const Dataset data = in_proportion(usable_rows(given, kMaxCalibrationRows, Random()), Random());
  const TargetSpace space = self.space();
  Calibration::Scores scores(data.table.rows());
  std::vector<double> inputs(data.table.rows());
  for_predictions(
      self, data.table, runtime, [&](const Mixture<double>& m, In<double> cells, Index first) {
        scores.set(first, m, std::span(data.target).subspan(first, cells.cols), space);
        std::ranges::copy(
            self.familiarity.score(self.map.encode<float>(cells), self.map.schema()).span(),
            &inputs[first]);
      });
  // A model never changes, so this is a copy that nothing else has seen yet.
  Regressor calibrated(from_bytes(to_bytes()));
  auto& copy = const_cast<FittedRegressor&>(own(calibrated.fitted_));
  copy.calibration = {};
  copy.calibration.set(Relation::kAlike, scores);
  copy.familiarity.calibrate(std::move(inputs));
  return calibrated;
}

Scored Regressor::unfamiliarity(const Table& rows, const Runtime& runtime) const {
  const FittedRegressor& self = own(fitted_);
  Scored out{std::vector<double>(rows.rows()), std::vector<double>(rows.rows())};
  for_tiles(
      self, rows, runtime,
      [&](In<double> cells, Index first) {
        self.familiarity.score_cells(&out.scores[first], cells, self.map);
        for (Index row = first; row < first + cells.cols; ++row)
          out.p_values[row] = self.familiarity.p_value(out.scores[row]);
      },
      DetectorEncoder::tile_rows(self.map.features()) / 2);
  return out;
}

Scored Regressor::surprise(const Table& rows, std::span<const double> target,
                           const Runtime& runtime) const {
  const FittedRegressor& self = own(fitted_);
  check_target(target, rows.rows());
  Scored out{std::vector<double>(rows.rows()), std::vector<double>(rows.rows())};
  for_predictions(self, rows, runtime,
                  [&](const Mixture<double>& m, In<double> cells, Index first) {
                    surprises(&out.scores[first], m, target.subspan(first, cells.cols), self.scale);
                    const std::span<const Departure> departures = self.frontier.departures(cells);
                    for (Index i = 0; i < cells.cols; ++i) {
                      out.p_values[first + i] =
                          self.calibration.p_value(out.scores[first + i], departures[i].relation());
                    }
                  });
  return out;
}

Attribution Regressor::explain(const Table& rows, const Runtime& runtime) const {
  const FittedRegressor& self = own(fitted_);
  const Schema& schema = self.map.schema();
  const Attributor::Predict mean = self.mean_function();
  Attribution out{0, checked_array(rows.rows(), 1, std::ssize(schema.columns()))};
  self.for_worded_tiles(rows, runtime, 1, [&](In<double> cells, Index row) {
    std::vector<double> parts(schema.used_count());
    self.attributor.explain(parts.data(), cells, schema, mean);
    for (Index u = 0; u < schema.used_count(); ++u) out.parts[row][schema.used()[u]] = parts[u];
  });
  out.baseline = self.attributor.baseline(mean);
  return out;
}

double Regressor::smallest_p_value() const { return own(fitted_).calibration.smallest_p_value(); }

std::vector<MemberSummary> Regressor::members() const { return own(fitted_).ensemble.summary(); }

std::vector<double> Regressor::importances() const { return own(fitted_).importances; }

SupportSummary Regressor::support() const {
  const Support& support = own(fitted_).support;
  const auto finite = [](double bound) {
    return std::isfinite(bound) ? std::optional(bound) : std::nullopt;
  };
  return {{finite(support.lower), finite(support.upper)}, support.spacing(), support.atoms};
}

}  // namespace askance
