#include <numeric>

#include "compute/arithmetic.h"
#include "models/ensemble/fitting.h"
#include "models/regressor/trials.h"
#include "table/datasets.h"
#include "table/row_groups.h"
#include "tasks/fitted_regressor.h"

namespace askance {
namespace {

// The rows of a fit, which all have a target and some weight.
struct Training {
  // A weighted sample.
  std::vector<Index> draw(Index most, Random random) const {
    std::vector<Index> rows = random.choose(most, data.table.rows());
    return resample(rows, weights_of(rows), std::ssize(rows), random.fork(0));
  }

  // They add up to one.
  std::vector<double> weights_of(std::span<const Index> rows) const {
    std::vector<double> out(rows.size(), 1);
    for (size_t i = 0; i < rows.size() && !data.weights.empty(); ++i)
      out[i] = data.weights[rows[i]];
    const double total = std::accumulate(out.begin(), out.end(), 0.0);
    for (double& weight : out) weight /= total;
    return out;
  }

  // Calls task(cells, first) on each tile of the given rows.
  template <class Task>
  void for_tiles_of(const std::vector<Index>& rows, const Task& task) const {
    const WordedTable table(model.map.schema(), data.table.select(rows));
    pool.for_ranges(table.rows(), kTileRows,
                    [&](Index first, Index count) { task(table.cells(first, count), first); });
  }

  FittedRegressor& model;
  const Dataset& data;
  const RegressorRecipe& recipe;
  ThreadPool& pool;
};

// The shortfall is measured on many rows, and the tilt that makes it up is found on a few.
void balance_means(const Training& training, Random random) {
  FittedRegressor& model = training.model;
  const TargetSpace space = model.space();
  const std::vector<Index> rows =
      random.choose(training.recipe.balance_rows, training.data.table.rows());
  const std::span few =
      std::span(rows).first(std::min<size_t>(rows.size(), training.recipe.tilt_rows));
  const Matrix<double> kept(Prediction::storage_rows(model.ensemble.components()), std::ssize(few));
  std::vector<double> misses(rows.size());
  training.for_tiles_of(rows, [&](In<double> cells, Index first) {
    const Mixture<double> m = model.predict_members(model.inputs.encode(cells));
    if (first < kept.cols) {
      const Index count = std::min(cells.cols, kept.cols - first);
      copy(Prediction::over(kept.col_range(first, count)).mixture, m.col_range(0, count));
    }
    model.correction.apply(m, space);
    const View<double> means = space.moments(m);
    for (Index i = 0; i < cells.cols; ++i)
      misses[first + i] = training.data.target[rows[first + i]] - means[0][i];
  });
  const std::vector<double> weights = training.weights_of(rows);
  model.correction.balance(Prediction::over(kept).mixture, training.weights_of(few),
                           std::inner_product(misses.begin(), misses.end(), weights.begin(), 0.0),
                           space);
}

struct History {
  std::vector<double> times;  // as horizons
  std::vector<double> levels;
};

// Each target, less what the members would predict if its row were moved to the present. Its other
// times move with it, and its cycles stay.
History level_history(const Training& training, Random random) {
  const FittedRegressor& model = training.model;
  const Schema& schema = model.map.schema();
  const Frontier& frontier = model.frontier;
  const std::vector<Index> rows = training.draw(training.recipe.history_rows, random);
  History history{std::vector<double>(rows.size()), std::vector<double>(rows.size())};
  training.for_tiles_of(rows, [&](In<double> cells, Index first) {
    const View<float> features = model.map.encode<float>(cells);
    for (Index i = 0; i < cells.cols; ++i) {
      const double horizon = frontier.horizon_of(cells[frontier.time_column()][i]);
      // The range leaves out a few early rows, whose dates may have slipped.
      history.times[first + i] = horizon >= -1 ? horizon : NAN;
      for (Index u = 0; u < schema.used_count(); ++u) {
        const ColumnModel& column = schema.used_column(u);
        const double moved = cells[u][i] - frontier.seconds_of(horizon);
        if (column.kind != ColumnKind::kTime || std::isnan(moved)) continue;
        features[schema.first_feature(u)][i] =
            static_cast<float>(column.standardise(std::min(moved, column.highest)));
      }
    }
    const View<double> means = moments(model.predict_members(model.inputs.encode(cells, features)));
    for (Index i = 0; i < cells.cols; ++i) {
      history.levels[first + i] =
          model.scale.standardise(training.data.target[rows[first + i]]) - means[0][i];
    }
  });
  return history;
}

// How each held-out row departs from the training rows of its own trial.
std::vector<Departure> departures_of(const HeldOut& held_out, const std::vector<Trial>& trials,
                                     const Frontier& frontier, const Frontier::Marks& marks) {
  std::vector<Frontier> own;
  own.reserve(trials.size());
  for (const Trial& trial : trials) own.push_back(frontier.of_rows(marks, trial.split.training));
  std::vector<Departure> out(held_out.rows.size());
  for (size_t i = 0; i < out.size(); ++i)
    out[i] = own[held_out.trials[i]].departure(marks, held_out.rows[i]);
  return out;
}

// Each backtest carries on the trend that it could have known of.
void carry_backtests(const HeldOut& held_out, std::span<const Departure> departures,
                     const History& history, const Frontier::Marks& marks,
                     const FittedRegressor& model) {
  for (Index first = 0, end = 0; first < std::ssize(departures); first = end) {
    while (end < std::ssize(departures) && held_out.trials[end] == held_out.trials[first]) ++end;
    const double origin =
        model.frontier.horizon_of(marks.times[held_out.rows[first]]) - departures[first].horizon;
    carry_trend(Prediction::over(held_out.predictions).col_range(first, end - first),
                departures.subspan(first, end - first),
                Trend::of(history.times, history.levels, origin), model.space());
  }
}

// Takes the held-out predictions through the steps that a new row's would take, and fits each step
// on the way.
void learn_from_held_out(const Training& training, const ByRelation<HeldOut>& all,
                         const ByRelation<std::vector<Trial>>& trials, const Frontier::Marks& marks,
                         Random random) {
  FittedRegressor& model = training.model;
  const TargetSpace space = model.space();
  const History history = marks.times.empty() ? History() : level_history(training, random);
  model.trend = Trend::of(history.times, history.levels, 0);
  model.widening = Widening(model.frontier.entities());
  for (const Relation relation : kRelations) {
    const HeldOut& held_out = all[relation];
    if (held_out.rows.empty()) continue;
    model.correction.apply(held_out.mixture(), space);
    if (relation != Relation::kAlike) {
      std::vector<Departure> departures =
          departures_of(held_out, trials[relation], model.frontier, marks);
      if (relation == Relation::kLater) {
        carry_backtests(held_out, departures, history, marks, model);
        model.widening.fit_horizons(held_out.mixture(), departures, held_out.y, space);
      } else {
        model.widening.fit_entities(held_out.mixture(), departures, held_out.y, space);
      }
      model.widening.apply(Prediction::over(held_out.predictions), departures, space);
    }
    Calibration::Scores scores(std::ssize(held_out.y));
    scores.set(0, held_out.mixture(), held_out.y, space);
    model.calibration.set(relation, scores);
  }
}

double root_mean_square_error(const HeldOut& held_out, const TargetScale& scale) {
  const ScratchScope scope;
  const View<double> misses = moments(held_out.mixture()).row(0);
  add(misses, standardised(scale, held_out.y), -1);
  return std::sqrt(dot<double>(misses, misses) / static_cast<double>(misses.cols));
}

}  // namespace

void FittedRegressor::fit(const Dataset& given, const MemberDelegate& delegate, ThreadPool& pool) {
  const ScratchScope scope;
  const Random random = Random(options.seed).fork(1);
  check_dataset(given);
  if (options.support) check_bounds(given.target, *options.support);
  rows_without_target = std::ranges::count_if(given.target, [](double y) { return std::isnan(y); });
  const Dataset data = usable_rows(given, RegressorRecipe::kMaxRows, random.fork(0));
  const LabelledRows labelled(data.table, data.target, true);
  scale = labelled.scale;
  support = Support::of(data.target, options.support);
  map = FeatureMap::with_tokens(data.table, options, Random(options.seed).fork(0), pool);
  inputs = InputMap(map, data.table, 0, InputRecipe(), random.fork(1), pool);
  const RegressorRecipe recipe(data.table.rows(), inputs.shape().features, options.effort);
  const Training training{*this, data, recipe, pool};

  const MatchedTable matched(map.schema(), data.table);
  const std::vector<uint64_t> keys = group_keys(matched, labelled.target, data.groups, pool);
  frontier =
      blank_frontier(map.schema(), matched, keys, !data.groups.empty(), recipe, random.fork(2));
  const Frontier::Marks marks = frontier.marks_of(matched, pool);
  frontier = frontier.of_rows(marks, Random().choose(matched.rows(), matched.rows()));
  const auto trials = plan_trials(marks, keys, recipe, random.fork(3));

  FittedEnsemble fitted =
      fit_ensemble(inputs.learn(data.table, labelled.target, data.weights, keys, pool), trials,
                   data.target, space(), options.effort, random.bits_at(4), delegate, pool);
  ensemble = std::move(fitted.ensemble);
  balance_means(training, random.fork(5));
  learn_from_held_out(training, fitted.held_out, trials, marks, random.fork(6));
  double error = root_mean_square_error(fitted.held_out[Relation::kAlike], scale);
  if (scale.warped()) error = std::min(error, recipe.max_warped_error);
  familiarity = Familiarity(map, matched, keys, error, recipe.familiarity, random.fork(7), pool);

  recurrence = Recurrence(WordedTable(map.schema(), data.table),
                          standardised(scale, data.target).span(), keys, pool);

  const WordedTable sample(
      map.schema(), data.table.select(training.draw(recipe.background_candidates, random.fork(8))));
  attributor = Attributor(sample.cells(0, sample.rows()), map.schema(), mean_function(),
                          recipe.background_rows);
  importances = measure_importances(*this, data.table, random.fork(9), pool);
}

}  // namespace askance
