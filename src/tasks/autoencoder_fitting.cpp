// From a table and options to a fitted autoencoder.
#include "tasks/fitted_autoencoder.h"
#include "tasks/training_controls.h"

namespace askance {
namespace {

constexpr Index kDefaultPasses = 200;
constexpr Index kMaxDefaultSteps = 4000;

void require_same_shape(const FittedAutoencoder& now, const FittedAutoencoder& earlier) {
  const AutoencoderOptions& before = earlier.options;
  require_same_columns(now.options, before);
  require_unchanged(now.options.latent_dim == before.latent_dim, "latent_dim");
  require_unchanged(now.options.hidden == before.hidden, "hidden");
  require_unchanged(now.options.likelihood == before.likelihood, "likelihood");
  require_unchanged(now.options.dtype == before.dtype, "dtype");
  require_unchanged(now.options.n_inducing == before.n_inducing, "n_inducing");
  require_unchanged(now.options.kernel == before.kernel, "kernel");
  require_unchanged(now.options.ard == before.ard, "ard");
}

// A type can list its column's levels.
void forget_unused_types(FittedAutoencoder& self) {
  std::vector<std::string>& types = self.options.column_types;
  types.resize(self.width());
  for (Index c = 0; c < self.width(); ++c) {
    if (!self.map.schema().columns()[c].used()) types[c].clear();
  }
}

template <class T>
void start(FittedAutoencoder& self, TypedAutoencoder<T>& t, const Table& table,
           const FittedAutoencoder* earlier, Random random, ThreadPool& pool) {
  if (earlier != nullptr) {
    const TypedAutoencoder<T>& warm = earlier->typed.get<T>();
    t.scaling = warm.scaling;
    self.build(t);
    t.model->continue_from(*warm.model);
    return;
  }
  const Matrix<float> sample =
      fit_scaling(t.scaling, ScalingKind::kRange, self.map, table, random.fork(0), pool);
  self.build(t);
  t.model->initialise(sample, random.fork(1), pool);
}

template <class T>
void train(FittedAutoencoder& self, TypedAutoencoder<T>& t, const FitRows& rows,
           const AutoencoderOptions& options, Random random, ThreadPool& pool) {
  const Table& table = rows.training.table;
  const FeatureMap& map = self.map;
  RowStore<T> features = store_rows(map, t.scaling, table, {}, 0, pool);
  RowStore<T> observations;
  // The rows of a warm start may have missing cells where the first rows had none.
  if (options.training.warm_start || !t.model->likelihood().observes_features()) {
    observations = RowStore<T>(table.rows(), map.schema().used_count());
    for_tiles(MatchedTable(map.schema(), table), pool, [&](In<double> cells, Index first) {
      observations.put(
          first, t.model->likelihood().observe(cells, scaled_features(map, t.scaling, cells)));
    });
  }
  const auto bounds = [&](const MatchedTable& held_out) {
    return self.bounds(held_out, kValidationDraws, false, pool);
  };
  const Monitor monitor = make_monitor(options.training, rows, map, bounds, pool);
  Checkpoint checkpoint = open_checkpoint(
      options, features, [&] { return fingerprint(options.training, rows, map, pool); });
  const Index steps =
      std::min(kMaxDefaultSteps, kDefaultPasses * ceil_div(table.rows(), options.batch_size));
  const Schedule schedule{.steps = options.n_steps.value_or(steps),
                          .batch = options.batch_size,
                          .random = random.fork(2),
                          .rate = [&](Index) { return options.learning_rate; },
                          .checkpoint = &checkpoint,
                          .stage = self.kind(),
                          .monitor = monitor};
  pool.expect(schedule.work());
  t.model->set_rows(std::move(features), std::move(observations));
  self.training = askance::train(*t.model, schedule, pool);
  t.model->set_rows({}, {});
}

}  // namespace

Model fit_autoencoder(AutoencoderKind family, const Table& table, const AutoencoderOptions& options,
                      const Runtime& runtime) {
  validate(options);
  ThreadPool pool(runtime);
  const Random random(options.seed);
  const FitRows rows(Dataset{table}, options, options.training, pool);
  const auto fitted = std::make_shared<FittedAutoencoder>();
  fitted->family = family;
  fitted->options = options;
  fitted->options.training = saved_part(options.training);
  const FittedAutoencoder* earlier = nullptr;
  if (options.training.warm_start) {
    earlier = &as_autoencoder(warm_start_of(options.training, fitted->kind()));
    require(table.rows() > 0, "there is no row to go on with");
    require_same_shape(*fitted, *earlier);
    fitted->map = earlier->map;
    fitted->numerics = earlier->numerics;
    fitted->options.column_types = earlier->options.column_types;
  } else {
    fitted->map = FeatureMap(rows.training.table, options, {}, random.fork(0), pool);
  }
  forget_unused_types(*fitted);
  fitted->typed.create(options.dtype, [&](auto& t) {
    start(*fitted, t, rows.training.table, earlier, random.fork(1), pool);
    train(*fitted, t, rows, options, random.fork(1), pool);
  });
  return Model(fitted);
}

}  // namespace askance
