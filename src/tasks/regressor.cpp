#include <numeric>

#include "compute/arithmetic.h"
#include "models/detector/encoder.h"
#include "tasks/ensemble_fitting.h"
#include "tasks/predictor.h"
#include "tasks/training_rows.h"
#include "validation/calibrator.h"

namespace askance {
namespace {

// Beyond the strangest hundredth of held-out inputs, predictions widen.
constexpr double kFamiliarShare = 0.99;
constexpr double kMaxBroadWeight = 0.25;
constexpr double kBroadErrors = 6;
constexpr double kMaxFamiliarVariance = 0.9;
// A target that sits on a spike is moved within it, so that it has no special place in the CDF.
constexpr double kTieBreak = 1e-4;
constexpr Index kImportanceProbes = 1024;  // rows times columns

double latent_variance(double score) { return -std::expm1(-std::exp(score)); }

// Minus the log-density, measured against the prediction's own width.
void surprises(double* out, const Mixture<double>& mixture, const double* y) {
  const ScratchScope scope;
  const View<double> logs = scratch_like(mixture.variances);
  const View<double> values = scratch<double>(1, logs.cols);
  Apply<double>{logs, mixture.variances, Function::kLog}.run();
  MixtureLogDensity<double>{values[0], mixture, y}.run();
  ColumnDots<double>{values[0], mixture.weights, logs, 0.5, true}.run();
  std::ranges::transform(values.span(), out, std::negate());
}

// On a logarithmic scale, a light component far from the rest would decide the mean. Each is drawn
// in to a few times the typical component's reach.
void shrink_outlying_components(const Mixture<double>& m) {
  constexpr double kLight = 0.01;
  constexpr double kReaches = 5;
  const View<double> centres = moments(m).row(0);
  for (Index i = 0; i < m.cols(); ++i) {
    const auto squared_reach = [&](Index c) {
      return std::pow(m.means[c][i] - centres[0][i], 2) + m.variances[c][i];
    };
    double typical = 0;
    for (Index c = 0; c < m.components(); ++c)
      typical += m.weights[c][i] * std::sqrt(squared_reach(c));
    for (Index c = 0; c < m.components(); ++c) {
      const double shrink = kReaches * typical / std::sqrt(squared_reach(c));
      if (shrink >= 1 || m.weights[c][i] >= kLight || m.variances[c][i] <= kTieBreak * kTieBreak)
        continue;
      m.means[c][i] = std::lerp(centres[0][i], m.means[c][i], shrink);
      m.variances[c][i] *= shrink * shrink;
    }
  }
}

struct FittedRegressor : FittedPredictor {
  std::string kind() const override { return "Regressor"; }
  void serialize_options(const Node& node) override { askance::serialize(node, options); }

  void serialize(const Node& node, ThreadPool& pool) override {
    serialize_target(node);
    scaling.serialize(node.child("scaling"), map.features());
    ensemble.serialize(node, map.features(), pool);
    encoder.serialize(node.child("encoder"), map.features());
    input_ranks.serialize(node.child("input_calibration"));
    tail_ranks.serialize(node.child("interval_calibration"));
    surprise_ranks.serialize(node.child("surprise_calibration"));
    node.bounded("error", error, 0, 1e100);
    node.field("importances", importances);
    require(importances.size() == map.schema().columns().size(),
            "the model file is damaged: its importances do not match its columns");
  }

  Index components() const override { return ensemble.components() + 1; }

  void predict(In<double> cells, const Prediction& out) const override {
    const ScratchScope scope;
    const View<float> features = map.encode<float>(cells);
    const View<float> scores = scratch<float>(1, cells.cols);
    encoder.score(scores[0], features);
    scaling.apply(features, features);
    const Index last = ensemble.components();
    const Mixture<double> members = out.mixture.row_range(0, last);
    ensemble.predict(features, {members, out.model_variance});
    if (scale.warped()) shrink_outlying_components(members);

    // The last component is broad, and gains weight as a row becomes unfamiliar. Unlike a blur of
    // the whole prediction, that leaves its modes and spikes standing.
    const View<double> both = moments(members);
    const View<double> kept = scratch<double>(1, cells.cols);
    const double familiar =
        std::min(latent_variance(input_ranks.quantile(kFamiliarShare)), kMaxFamiliarVariance);
    const double extra = std::pow(kBroadErrors * error, 2);
    for (Index i = 0; i < cells.cols; ++i) {
      const double excess =
          std::max(latent_variance(scores[0][i]) - familiar, 0.0) / (1 - familiar);
      const double weight = kMaxBroadWeight * excess * excess;
      kept[0][i] = 1 - weight;
      out.mixture.weights[last][i] = weight;
      out.mixture.means[last][i] = both[0][i];
      out.mixture.variances[last][i] = both[1][i] + extra;
      out.model_variance[i] += weight * extra;
    }
    Hadamard<double>{members.weights, members.weights, kept.repeated(last)}.run();
  }

  double calibrated(double coverage) const override {
    const double mass = tail_ranks.threshold(1 - coverage);
    return 1 - coverage < tail_ranks.smallest_p_value() ? std::max(mass, coverage)
                                                        : std::max(mass, 0.0);
  }

  void calibrate(const Mixture<double>& held_out, View<double> targets, Random random) {
    const ScratchScope scope;
    const View<double> misses = moments(held_out).row(0);
    add(misses, targets, -1);
    error = std::sqrt(dot<double>(misses, misses) / static_cast<double>(targets.cols));
    std::vector<double> scores(targets.cols);
    surprises(scores.data(), held_out, targets[0]);
    surprise_ranks = Calibrator(scores);
    for (double& y : targets.span()) y += kTieBreak * random.normal();
    MixtureCdf<double>{scores.data(), held_out, targets[0]}.run();
    for (double& level : scores) level = std::abs(2 * level - 1);
    tail_ranks = Calibrator(scores);
  }

  // The energy distance between a row's prediction and that with one column swapped in
  // from another row. Unlike a change of the mean, it also sees a change of spread or shape.
  void measure_importances(const Table& table, Random random, ThreadPool& pool) {
    const ScratchScope scope;
    const Schema& schema = map.schema();
    const MatchedTable sample(
        schema,
        table.select(random.choose(
            std::clamp<Index>(kImportanceProbes / schema.used_count(), 8, 128), table.rows())));
    const View<double> cells = sample.cells(0, sample.rows());
    const auto predict_members = [&](In<double> given) {
      const Prediction out = Prediction::in_scratch(ensemble.components(), given.cols);
      ensemble.predict(scaled_features(map, scaling, given), out);
      return out.mixture;
    };
    const auto distance = [](const Mixture<double>& a, const Mixture<double>& b) {
      const View<double> values = scratch<double>(1, a.cols());
      MixtureDistance<double>{values[0], a, b}.run();
      return dot<double>(values);
    };
    const Mixture<double> plain = predict_members(cells);
    const double spread = distance(plain, plain);
    importances.assign(schema.columns().size(), 0);
    pool.for_each(schema.used_count(), [&](Index u) {
      const View<double> swapped = scratch_copy(cells);
      std::rotate(swapped[u], swapped[u] + 1, swapped[u] + swapped.cols);
      const Mixture<double> moved = predict_members(swapped);
      importances[schema.used()[u]] =
          std::max(2 * distance(plain, moved) - spread - distance(moved, moved), 0.0);
    });
    const double total = std::accumulate(importances.begin(), importances.end(), 0.0);
    for (double& share : importances) share = total > 0 ? share / total : 0;
  }

  void fit(const Table& table, std::span<const double> y, const MemberDelegate& delegate,
           ThreadPool& pool) {
    const Random random = Random(options.seed).fork(1);
    const LabelledRows labelled = label(table, y, options, true, pool);
    fit_scaling(scaling, ScalingKind::kSoft, map, labelled.table, random.fork(0), pool);
    FittedEnsemble fitted =
        fit_ensemble(store_rows(map, scaling, labelled.table, labelled.target, 1, pool),
                     options.effort, random.bits_at(1), delegate, pool);
    ensemble = std::move(fitted.ensemble);
    calibrate(Prediction::over(fitted.held_out).mixture, fitted.targets, random.fork(2));
    CrossFit inputs = fit_on_normal_rows(
        sample_features(map, labelled.table, kMaxEncoderRows, random.fork(3), pool), map.info(),
        false, random.fork(4), pool);
    encoder = std::move(inputs.encoder);
    input_ranks = Calibrator({inputs.scores.begin(), inputs.scores.end()});
    measure_importances(labelled.table, random.fork(5), pool);
  }

  RegressorOptions options;
  Scaling<float> scaling;
  Ensemble ensemble;
  DetectorEncoder encoder;
  Calibrator input_ranks;
  Calibrator tail_ranks;  // the mass of the central interval that just reaches each held-out target
  Calibrator surprise_ranks;
  double error = 0;  // the root mean square, held out
  std::vector<double> importances;
};

const FittedRegressor& own(const std::shared_ptr<const Fitted>& fitted) {
  return static_cast<const FittedRegressor&>(*fitted);
}

Scored with_p_values(std::vector<double> scores, const Calibrator& ranks) {
  std::vector<double> p_values(scores.size());
  std::ranges::transform(scores, p_values.begin(),
                         [&](double score) { return ranks.p_value(score); });
  return {std::move(scores), std::move(p_values)};
}

}  // namespace

void serialize(const Node& node, RegressorOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  node.choice("effort", options.effort, {"fast", "default", "thorough"});
}

std::shared_ptr<Fitted> blank_regressor() { return std::make_shared<FittedRegressor>(); }

Regressor::Regressor(const Model& model) : Predictor(model) {
  require_kind<FittedRegressor>(*fitted_, "a Regressor");
}

Regressor Regressor::fit(const Table& rows, std::span<const double> target,
                         const RegressorOptions& options, const Runtime& runtime,
                         const MemberDelegate& delegate) {
  validate(options);
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedRegressor>();
  fitted->options = options;
  fitted->fit(rows, target, delegate, pool);
  return Regressor(Model(fitted));
}

Scored Regressor::unfamiliarity(const Table& rows, const Runtime& runtime) const {
  const FittedRegressor& self = own(fitted_);
  std::vector<double> scores(rows.rows());
  for_tiles(
      self, rows, runtime,
      [&](In<double> cells, Index first) {
        const View<float> tile = scratch<float>(1, cells.cols);
        self.encoder.score(tile[0], self.map.encode<float>(cells));
        std::ranges::copy(tile.span(), &scores[first]);
      },
      DetectorEncoder::tile_rows(self.map.features()) / 2);
  return with_p_values(std::move(scores), self.input_ranks);
}

Scored Regressor::surprise(const Table& rows, std::span<const double> target,
                           const Runtime& runtime) const {
  const FittedRegressor& self = own(fitted_);
  check_target(target, rows.rows());
  std::vector<double> scores(rows.rows());
  for_tiles(
      self, rows, runtime,
      [&](In<double> cells, Index first) {
        const Prediction prediction = Prediction::in_scratch(self.components(), cells.cols);
        self.predict(cells, prediction);
        surprises(&scores[first], prediction.mixture,
                  standardised(self.scale, target.subspan(first, cells.cols))[0]);
        for (Index row = first; row < first + cells.cols; ++row)
          scores[row] = std::isnan(target[row]) ? target[row] : scores[row];
      },
      self.tile_rows(rows.rows()));
  return with_p_values(std::move(scores), self.surprise_ranks);
}

double Regressor::smallest_p_value() const {
  return own(fitted_).surprise_ranks.smallest_p_value();
}

std::vector<MemberSummary> Regressor::members() const { return own(fitted_).ensemble.summary(); }

std::vector<double> Regressor::importances() const { return own(fitted_).importances; }

}  // namespace askance
