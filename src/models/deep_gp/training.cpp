#include "models/deep_gp/training.h"

namespace askance {
namespace {

template <class T>
void start(DeepGpStack<T>& stack, const DeepGpJob<T>& job, ThreadPool& pool) {
  stack.initialise(job.sample, job.random.fork(0), pool);
  if (job.warm_start != nullptr) stack.continue_from(*job.warm_start);
  stack.start_from(job.start);
}

// `schedule` has what differs between the stages.
template <class T>
TrainingSummary run_stage(DeepGpStack<T>& stack, const DeepGpJob<T>& job, Schedule schedule,
                          ThreadPool& pool) {
  const DeepGpRecipe& recipe = stack.recipe();
  schedule.steps = recipe.steps;
  schedule.batch = recipe.batch;
  schedule.rate = [&](Index step) { return recipe.adam_rate_at(step); };
  schedule.adam.second_decay = recipe.second_decay;
  schedule.checkpoint = job.checkpoint;
  stack.set_rows(&job.rows, job.weights);
  TrainingSummary summary = train(stack, schedule, pool);
  stack.set_rows(nullptr);
  return summary;
}

// Type-II maximum likelihood with restarts. They belong to the start, and are not watched.
template <class T>
void continue_from_best_pilot(DeepGpStack<T>& stack, DeepGpJob<T> job, ThreadPool& pool) {
  job.checkpoint = nullptr;
  double best = -INFINITY;
  for (const DeepGpRecipe& recipe : stack.recipe().pilots()) {
    DeepGpStack<T> pilot(recipe, stack.features());
    start(pilot, job, pool);
    const double bound = run_stage(pilot, job, {}, pool).objective.back();
    if (bound <= best) continue;
    best = bound;
    stack.continue_from(pilot);
  }
}

}  // namespace

double training_work(const DeepGpRecipe& recipe) {
  std::vector<DeepGpRecipe> runs = recipe.pilots();
  runs.insert(runs.end(), {recipe.first_stage(), recipe});
  double work = 0;
  for (const DeepGpRecipe& run : runs) work += Schedule{run.steps, run.batch}.work();
  return work;
}

template <class T>
TrainingSummary train_deep_gp(DeepGpStack<T>& stack, FirstStage<T>& first, const DeepGpJob<T>& job,
                              ThreadPool& pool) {
  const DeepGpRecipe& recipe = stack.recipe();
  start(stack, job, pool);
  if (job.warm_start == nullptr) continue_from_best_pilot(stack, job, pool);
  TrainingSummary before;
  if (recipe.first_stage_steps > 0) {
    const auto plain = std::make_shared<DeepGpStack<T>>(recipe.first_stage(), stack.features());
    start(*plain, job, pool);
    before = run_stage(*plain, job,
                       {.random = job.random.fork(1),
                        .stage = "first_stage",
                        .monitor = {.report = job.monitor.report},
                        .steps_after = recipe.steps},
                       pool);
    first = FirstStage<T>(plain, job.rows, pool);
    stack.inherit(*plain);
  }
  if (first) first.add_residuals(job.rows, pool);
  TrainingSummary summary = run_stage(
      stack, job,
      {.random = job.random.fork(2), .monitor = job.monitor, .steps_before = before.steps}, pool);
  summary.rollbacks += before.rollbacks;
  return summary;
}

template decltype(train_deep_gp<float>) train_deep_gp<float>;
template decltype(train_deep_gp<double>) train_deep_gp<double>;

}  // namespace askance
