// The engine's share of the measured peak, and its gain from threads.
// Give part of a job's name to run only those jobs.
#include <cstdio>

#include "askance/askance.h"
#include "compute/arithmetic.h"
#include "models/autoencoder/variational_autoencoder.h"
#include "models/deep_gp/stack.h"
#include "peak.h"
#include "tasks/training_rows.h"
#include "timing.h"
#include "train/trainer.h"

namespace askance::bench {
namespace {

constexpr double kBudget = 0.4;
constexpr int kRounds = 4;
constexpr double kPoints = 128;

double peak_flops() {
  const Index cores = std::thread::hardware_concurrency();
  std::vector<double> operations(cores);
  ThreadPool pool;
  const double time = best_seconds(
      [&] {
        pool.for_each(cores, [&](Index core) {
          float sink = 0.5;
          Spin<float>{&operations[core], &sink}.run();
        });
      },
      0.1);
  return static_cast<double>(cores) * operations[0] / time;
}

Matrix<double> normal_rows(Index rows, Index columns) {
  Matrix<double> values = Matrix<double>::packed(rows, columns);
  fill_normal<double>(values, Random(0));
  return values;
}

// `time(threads)` is that of one unit of work, which holds `flops` of useful arithmetic.
template <class Time>
void report(const std::string& name, double flops, const Time& time) {
  // Rounds take turns, so that a slow spell of the machine cannot fall on one figure alone.
  double alone = INFINITY;
  double together = INFINITY;
  double peak = 0;
  for (int round = 0; round < kRounds; ++round) {
    alone = std::min(alone, time(1));
    peak = std::max(peak, peak_flops());
    together = std::min(together, time(0));
  }
  std::printf("| %s | %.3g ms | %.0f%% of %.0f GFLOP/s | %.2fx |\n", name.c_str(), 1e3 * together,
              100 * flops / together / peak, peak / 1e9, alone / together);
}

void report_step(const std::string& name, Objective<float>& model, Index batch, double flops) {
  const Index steps = std::max<Index>(20, static_cast<Index>(5e9 / flops));
  const Schedule schedule{steps, batch, Random(1), [](Index) { return 1e-4; }};
  report(name, flops, [&](int threads) {
    ThreadPool pool({.threads = threads});
    // A run evaluates once more than it steps.
    return best_seconds([&] { train(model, schedule, pool); }, kBudget) /
           static_cast<double>(steps + 1);
  });
}

// Only products count, and of a triangular or symmetric one only the half that is needed.
void deep_gp(const std::string& name, const std::string& layers, Index batch) {
  constexpr Index kFeatures = 8;
  DeepGPOptions options;
  options.layers = layers;
  options.schedule = DeepGPSchedule::kPublished;
  options.batch_size = batch;
  const RowStore<float> rows(10'000, kFeatures + 2);
  fill_normal(rows.values(), Random(0));
  const DeepGpRecipe recipe(options, rows.rows());
  DeepGpStack<float> stack(recipe, kFeatures);
  const ScratchScope scope;
  ThreadPool pool;
  stack.initialise(rows.gather(Random().choose(2000, rows.rows())).top(kFeatures), Random(), pool);
  stack.set_rows(&rows);
  const Index inner = std::ranges::count(recipe.hidden, LayerKind::kGp);
  const auto gps = static_cast<double>(inner * recipe.width + 1);
  const double a_column = static_cast<double>(inner + 1) * 3 * kPoints * (kPoints + 2 * kFeatures) +
                          gps * 3 * kPoints * (kPoints + 2);
  report_step(name, stack, batch, a_column * static_cast<double>(batch * recipe.samples));
}

void gpvae(const std::string& name, Index features, Index latents, Index units, Index batch) {
  const Matrix<double> values = normal_rows(4096, features);
  const Table table = Table::from_rows(values.data, values.rows, features);
  AutoencoderOptions options;
  options.latent_dim = latents;
  options.hidden = {units, units};
  options.batch_size = batch;
  ThreadPool pool;
  const FeatureMap map(table, {}, {}, Random(), pool);
  Scaling<float> scaling;
  const Matrix<float> sample = fit_scaling(scaling, ScalingKind::kRange, map, table, {}, pool);
  VariationalAutoencoder<float> model(AutoencoderKind::kGpVae, options, map, scaling);
  model.initialise(sample, Random(), pool);
  model.set_rows(store_rows(map, scaling, table, {}, 0, pool), {});
  const auto [k, d, h] = std::array<double, 3>{
      static_cast<double>(features), static_cast<double>(latents), static_cast<double>(units)};
  const double a_row = 6 * h * (d + h + 2 * k) + 4 * kPoints * k + 3 * d * kPoints * kPoints;
  const double once = kPoints * kPoints * (3 * k + d * 2 * kPoints / 3);
  report_step(name, model, batch, a_row * static_cast<double>(batch) + once);
}

}  // namespace
}  // namespace askance::bench

int main(int count, char** arguments) {
  using namespace askance::bench;
  const std::string wanted = count > 1 ? arguments[1] : "";
  const auto job = [&](const std::string& name, const auto& run, const auto&... settings) {
    if (name.find(wanted) != std::string::npos) run(name, settings...);
  };
  std::printf("| Job | Time | Of the peak | Over one thread |\n|---|---|---|---|\n");
  for (const std::string layers : {"GP", "LV-GP", "LV-GP-GP", "LV-GP-GP-GP"})
    job(layers + " step, batch 512", deep_gp, layers, 512);
  job("LV-GP-GP-GP step, batch 4,096", deep_gp, "LV-GP-GP-GP", 4096);
  job("GPVAE step, 32 columns, batch 128", gpvae, 32, 4, 64, 128);
  job("GPVAE step, 784 columns, batch 128", gpvae, 784, 16, 256, 128);
  job("GPVAE step, 32 columns, batch 4,096", gpvae, 32, 4, 64, 4096);
}
