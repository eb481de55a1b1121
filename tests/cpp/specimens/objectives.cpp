#include "specimens/objectives.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "tasks/training_rows.h"
#include "train/executor.h"

namespace askance::specimens {

template <class T>
RowStore<T> random_rows(Index rows) {
  const RowStore<T> store(rows, kFeatures + 2);
  const View<T> values = store.values();
  fill_normal(values, Random(1));
  for (Index i = 0; i < rows; ++i) {
    values[i][kFeatures] = std::sin(2 * values[i][0]) + values[i][kFeatures] / 4;
  }
  return store;
}

template RowStore<float> random_rows(Index);
template RowStore<double> random_rows(Index);

Matrix<float> features_of(const RowStore<double>& rows) {
  const ScratchScope scope;
  return Matrix<float>(narrowed<float>(rows.gather(first_rows(rows.rows())).top(kFeatures)));
}

std::vector<Index> first_rows(Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

void shake(Parameters<double>& parameters, Random random, double deviation) {
  for (const auto& [name, slot, learning] : parameters.entries()) {
    for (Index r = 0; r < slot.rows; ++r) {
      const Index cols = name.ends_with("root") ? r % slot.cols + 1 : slot.cols;
      for (Index c = 0; c < cols; ++c) parameters[slot][r][c] += deviation * random.normal();
    }
  }
}

SmallAutoencoder::SmallAutoencoder(AutoencoderKind kind, const AutoencoderOptions& options,
                                   const Table& table)
    : map(table, {}, {}, Random(0), team) {
  const ScratchScope scope;
  const Matrix<float> sample = fit_scaling(scaling, ScalingKind::kRange, map, table, {}, team);
  model.emplace(kind, options, map, scaling).initialise(sample, Random(1), team);
  const View<double> cells = MatchedTable(map.schema(), table).cells(0, table.rows());
  features = Matrix<double>(scaled_features(map, scaling, cells));
  RowStore<double> inputs(table.rows(), features.rows);
  RowStore<double> observations(table.rows(), cells.rows);
  inputs.put(0, features);
  observations.put(0, model->likelihood().observe(cells, features));
  model->set_rows(std::move(inputs), std::move(observations));
  shake(model->parameters(), Random(2), 0.1);
}

SmallDeepGp::SmallDeepGp(const DeepGPOptions& options, Index count)
    : rows(random_rows<double>(count)), stack(DeepGpRecipe(options, count), kFeatures) {
  stack.set_rows(&rows);
  stack.initialise(features_of(rows), Random(1), team);
  for (const auto& layer : stack.hidden()) {
    if (const auto* inner = std::get_if<InnerLayer<double>>(&layer)) inner->set_deviation(0.6);
  }
  stack.last().reset(0.3);
  shake(stack.parameters(), Random(2), 0.1);
  Executor<double> executor(stack, count);
  executor.evaluate(first_rows(count), Random(3), team);
  stack.update(0, 0.5, executor.gradient());
  require(stack.prepare(team), "the specimen cannot be factorised");
}

AutoencoderOptions small_autoencoder() {
  AutoencoderOptions options;
  options.latent_dim = 3;
  options.hidden = {6, 5};
  options.batch_size = 16;
  options.n_steps = 20;
  options.n_inducing = 7;
  return options;
}

DeepGPOptions small_deep_gp(const std::string& layers) {
  DeepGPOptions options;
  options.layers = layers;
  options.n_inducing = 6;
  options.n_importance = 7;
  options.width = 2;
  options.schedule = DeepGPSchedule::kPublished;
  options.n_steps = 20;
  options.natural_rate = 1;
  options.n_paths = 8;
  return options;
}

}  // namespace askance::specimens
