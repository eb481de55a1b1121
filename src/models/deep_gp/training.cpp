#include "models/deep_gp/training.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr Index kTile = 128;
constexpr double kLargestResidual = 4;

template <class T>
TrainingSummary run_stage(DeepGpStack<T>& stack, const RowStore<T>& rows, Random random,
                          Checkpoint* checkpoint, const char* stage, ThreadPool& pool) {
  const DeepGpRecipe& recipe = stack.recipe();
  stack.set_rows(&rows);
  const TrainingSummary summary =
      train(stack,
            {.steps = recipe.steps,
             .batch = recipe.batch,
             .random = random,
             .rate = [&](Index step) { return recipe.adam_rate_at(step); },
             .adam = {.second_decay = recipe.second_decay},
             .checkpoint = checkpoint,
             .stage = stage},
            pool);
  stack.set_rows(nullptr);
  return summary;
}

template <class T>
void write_residuals(const DeepGpStack<T>& plain, View<T> rows, ThreadPool& pool) {
  const Index y = rows.cols - 2;
  const Index residual = rows.cols - 1;
  pool.for_ranges(rows.rows, kTile, [&](Index first, Index count) {
    const View<T> x = scratch<T>(y, count);
    transpose(x, rows.row_range(first, count).left(y));
    const View<T> mean = plain.propagate(x, scratch_zeros<T>(plain.noise_rows(), count)).mean;
    for (Index i = 0; i < count; ++i) rows[first + i][residual] = rows[first + i][y] - mean[0][i];
  });
  double squares = 1e-20;
  for (Index i = 0; i < rows.rows; ++i) squares += std::pow(rows[i][residual], 2);
  const double gain = std::sqrt(static_cast<double>(rows.rows) / squares);
  for (Index i = 0; i < rows.rows; ++i) {
    rows[i][residual] =
        static_cast<T>(std::clamp(gain * rows[i][residual], -kLargestResidual, kLargestResidual));
  }
}

}  // namespace

double training_work(const DeepGpRecipe& recipe) {
  const DeepGpRecipe first = recipe.first_stage();
  return Schedule{recipe.steps, recipe.batch}.work() + Schedule{first.steps, first.batch}.work();
}

template <class T>
TrainingSummary train_deep_gp(DeepGpStack<T>& stack, const RowStore<T>& rows, In<float> sample,
                              Random random, Checkpoint* checkpoint, ThreadPool& pool) {
  stack.initialise(sample, random.fork(0), pool);
  TrainingSummary first;
  if (stack.recipe().first_stage_steps > 0) {
    DeepGpStack<T> plain(stack.recipe().first_stage(), sample.rows);
    plain.initialise(sample, random.fork(0), pool);
    first = run_stage(plain, rows, random.fork(1), checkpoint, "first_stage", pool);
    write_residuals(plain, rows.values(), pool);
    stack.inherit(plain);
  }
  TrainingSummary summary = run_stage(stack, rows, random.fork(2), checkpoint, "training", pool);
  summary.steps += first.steps;
  summary.rollbacks += first.rollbacks;
  return summary;
}

template decltype(train_deep_gp<float>) train_deep_gp<float>;
template decltype(train_deep_gp<double>) train_deep_gp<double>;

}  // namespace askance
