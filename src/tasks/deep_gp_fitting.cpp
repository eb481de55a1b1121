// From a table and options to a fitted DeepGP.
#include <numeric>

#include "compute/arithmetic.h"
#include "models/deep_gp/training.h"
#include "table/datasets.h"
#include "tasks/feature_units.h"
#include "tasks/fitted_deep_gp.h"
#include "tasks/training_controls.h"

namespace askance {
namespace {

// How far a given value may be from the scale of its column, so that its square stays within float.
constexpr double kMaxRatio = 1e9;

double scaled(const char* setting, double value, double unit) {
  require(value >= unit / kMaxRatio && value <= unit * kMaxRatio, setting, " of ", value,
          " is out of all proportion to the rows, whose scale is ", unit);
  return value / unit;
}

std::vector<double> scaled_lengthscales(const std::vector<double>& given,
                                        const FeatureUnits& inputs) {
  const size_t count = inputs.names.size();
  std::string names;
  for (size_t f = 0; f < std::min<size_t>(count, 20); ++f) names += ", " + inputs.names[f];
  require(given.size() == 1 || given.size() == count, "lengthscales has ", given.size(),
          " values, and needs one, or one for each of the ", count, " inputs", names,
          count > 20 ? " and so on" : "");
  std::vector<double> out(count);
  for (size_t f = 0; f < count; ++f)
    out[f] = scaled("lengthscales", given[f % given.size()], inputs.units[f]);
  return out;
}

// A warm start has its own values for whatever is learned, so only the fixed ones apply to it.
template <class T>
StartingValues starting_values(const FittedDeepGp& self, const Scaling<T>& scaling,
                               const DeepGPOptions& options) {
  const ScratchScope scope;
  const bool cold = !options.training.warm_start;
  StartingValues start;
  if (options.inducing_points && (cold || options.fixed.inducing_points)) {
    const MatchedTable rows = about("inducing_points", [&] {
      return MatchedTable(self.map.schema(), *options.inducing_points);
    });
    start.points = Matrix<double>(rows.rows(), self.map.features());
    transpose<double>(start.points,
                      widened<T>(scaled_features(self.map, scaling, rows.cells(0, rows.rows()))));
  }
  if (options.lengthscales && (cold || options.fixed.lengthscales))
    start.lengthscales = scaled_lengthscales(*options.lengthscales, {self.map, scaling});
  if (options.noise_std && (cold || options.fixed.noise_std))
    start.noise = std::pow(scaled("noise_std", *options.noise_std, self.target_deviation()), 2);
  return start;
}

uint64_t hash_points(const StartingValues& start, uint64_t hash) {
  for (Index m = 0; m < start.points.rows; ++m)
    hash = hash_bytes(start.points[m], start.points.span(m).size_bytes(), hash);
  return hash;
}

template <class T>
void continue_recipe(DeepGpRecipe& recipe, const TypedDeepGp<T>& earlier) {
  const DeepGpRecipe& before = earlier.stack->recipe();
  require_unchanged(recipe.hidden == before.hidden, "layers");
  require_unchanged(recipe.kernel == before.kernel, "kernel");
  // One layer may have a point for each row, and finds q(u) again in a few steps.
  if (!recipe.hidden.empty()) {
    require_unchanged(recipe.points == before.points, "n_inducing");
    require_unchanged(recipe.width == before.width, "width");
    require_unchanged(recipe.carry_latent == before.carry_latent, "schedule");
    require_unchanged(recipe.diagonal == before.diagonal, "inner_posterior");
  }
  require(earlier.first_stage || !before.reads_residual,
          "warm_start needs the first stage of the earlier model, which was saved without it");
  recipe.recognition = before.recognition;
  recipe.reads_residual = before.reads_residual;
}

template <class T>
void build(FittedDeepGp& self, TypedDeepGp<T>& t, DeepGpRecipe recipe,
           const StartingValues& start) {
  const DeepGPOptions& options = self.options;
  if (start.noise) recipe.noise_floor = std::min(recipe.noise_floor, *start.noise / 2);
  t.build(recipe, self.map.features(),
          PathSettings::of(options.n_paths, Random(options.seed).bits_at(3)));
}

template <class T>
void train(FittedDeepGp& self, TypedDeepGp<T>& t, DeepGpRecipe recipe, const FitRows& rows,
           const DeepGPOptions& options, const FittedDeepGp* earlier, ThreadPool& pool) {
  const Random random(options.seed);
  const Dataset& data = rows.training;
  const TypedDeepGp<T>* warm = earlier != nullptr ? &earlier->typed.get<T>() : nullptr;
  Matrix<float> sample;
  if (warm != nullptr) {
    continue_recipe(recipe, *warm);
    t.scaling = warm->scaling;
    t.first_stage = warm->first_stage;
    sample = scaled_sample(t.scaling, self.map, data.table, random.fork(1), pool);
  } else {
    sample =
        fit_scaling(t.scaling, ScalingKind::kStandard, self.map, data.table, random.fork(1), pool);
  }
  const StartingValues start = starting_values(self, t.scaling, options);
  build(self, t, recipe, start);

  const RowStore<T> store = store_rows(self.map, t.scaling, data.table, {}, 2, pool);
  for (Index i = 0; i < store.rows(); ++i)
    store.values()[i][self.map.features()] = static_cast<T>(self.scale.standardise(data.target[i]));
  const auto row_terms = [&](const MatchedTable& table) {
    return self.row_terms(table, rows.validation->target, kValidationDraws, pool);
  };
  const Monitor monitor = make_monitor(options.training, rows, self.map, row_terms, pool);
  Checkpoint checkpoint = open_checkpoint(options, store, [&] {
    return hash_points(start, fingerprint(options.training, rows, self.map, pool));
  });
  pool.expect(training_work(recipe));
  self.training = train_deep_gp<T>(*t.stack, t.first_stage,
                                   {.rows = store,
                                    .sample = sample,
                                    .random = random.fork(2),
                                    .weights = data.weights,
                                    .start = start,
                                    .warm_start = warm != nullptr ? &*warm->stack : nullptr,
                                    .checkpoint = &checkpoint,
                                    .monitor = monitor},
                                   pool);
}

DeepGPOptions saved_options(DeepGPOptions options) {
  if (options.inducing_points) options.n_inducing = options.inducing_points->rows();
  options.inducing_points.reset();
  options.training = saved_part(options.training);
  return options;
}

}  // namespace

DeepGP DeepGP::fit(const Table& rows, std::span<const double> target, const DeepGPOptions& options,
                   const Runtime& runtime) {
  return fit(Dataset{rows, {target.begin(), target.end()}}, options, runtime);
}

DeepGP DeepGP::fit(const Dataset& data, const DeepGPOptions& given, const Runtime& runtime) {
  validate(given);
  check_dataset(data);
  ThreadPool pool(runtime);
  const FitRows rows(data, given, given.training, pool);
  const auto fitted = std::make_shared<FittedDeepGp>();
  fitted->options = saved_options(given);
  DeepGPOptions options = given;
  const FittedDeepGp* earlier = nullptr;
  if (options.training.warm_start) {
    earlier = &as_deep_gp(warm_start_of(options.training, fitted->kind()));
    require_same_columns(options, earlier->options);
    require_unchanged(!options.dtype || options.dtype == earlier->typed.precision(), "dtype");
    require(rows.training.table.rows() > 0, "there is no row with a target to go on with");
    options.dtype = earlier->typed.precision();
    fitted->map = earlier->map;
    fitted->scale = earlier->scale;
  } else {
    fitted->label(rows.training.table, rows.training.target, options, false, pool);
  }
  const Index count = rows.training.table.rows();
  const std::vector<double>& weights = rows.training.weights;
  fitted->rows_without_target = rows.without_target;
  fitted->total_weight = weights.empty() ? static_cast<double>(count)
                                         : std::accumulate(weights.begin(), weights.end(), 0.0);
  const DeepGpRecipe recipe(options, count);
  fitted->typed.create(recipe.precision,
                       [&](auto& t) { train(*fitted, t, recipe, rows, options, earlier, pool); });
  return DeepGP(Model(fitted));
}

Array DeepGP::sample_prior(const Table& rows, Index count, const DeepGPOptions& given,
                           const Runtime& runtime) {
  validate(given);
  ThreadPool pool(runtime);
  const Random random(given.seed);
  FittedDeepGp untrained;
  DeepGPOptions& options = untrained.options = given;
  options.training = {};
  options.noise_std.reset();
  untrained.map = FeatureMap(rows, options, {}, random.fork(0), pool);
  const DeepGpRecipe recipe(options, rows.rows());
  untrained.typed.create(recipe.precision, [&](auto& t) {
    const Matrix<float> sample =
        fit_scaling(t.scaling, ScalingKind::kStandard, untrained.map, rows, random.fork(1), pool);
    const StartingValues start = starting_values(untrained, t.scaling, options);
    build(untrained, t, recipe, start);
    t.stack->initialise(sample, random.fork(2), pool);
    t.stack->start_from(start);
    if (!t.stack->prepare(pool)) throw TrainingError("the prior's covariance cannot be factorised");
  });
  return untrained.sample_functions(rows, count, random.fork(4), true, pool);
}

}  // namespace askance
