#include "models/ensemble/member_job.h"

#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxTasks = 1024;

void serialize_rows(const Node& node, const char* name, std::vector<Index>& rows, Index count) {
  node.field(name, rows);
  for (const Index row : rows) require_between("a row of the job", row, 0, count - 1);
}

}  // namespace

Fold<float> MemberJob::fold(Index trial) const {
  return make_fold(examples, trials[trial], Random(seed).fork(0).fork(trial));
}

MemberTask MemberJob::prepare(const Task& task, const Fold<float>& fold) const {
  return {.fold = fold,
          .shared_rows = examples.rows,
          .spikes = spikes,
          .gains = gains.span(task.trial),
          .budget = trials[task.trial].tested.empty() ? 1 : recipe().probe_budget,
          .random = Random(seed).fork(1 + static_cast<Index>(task.kind)).fork(task.trial)};
}

Copies MemberJob::train(std::vector<Task> tasks, std::span<const Fold<float>> folds,
                        const MemberDelegate& delegate, ThreadPool& pool) {
  const Index count = std::ssize(tasks);
  const auto prepared = [&](Index i) { return prepare(tasks[i], folds[tasks[i].trial]); };
  Copies copies(count);
  if (!delegate) {
    pool.for_each(count, [&](Index i) {
      copies[i] = recipe().learner(tasks[i].kind)->train(prepared(i), pool);
    });
    return copies;
  }
  Archive job;
  serialize(job.writer(), tasks);
  const std::vector<std::string> results = delegate(job.to_bytes(), count);
  require(std::ssize(results) == count, "the delegate trained ", results.size(), " members of ",
          count);
  for (Index i = 0; i < count; ++i) {
    Archive result = Archive::from_bytes(results[i]);
    copies[i] = blank_member(tasks[i].kind);
    copies[i]->serialize(result.reader(), examples.shape, pool);
    pool.advance(recipe().learner(tasks[i].kind)->work(prepared(i)));
  }
  return copies;
}

void MemberJob::serialize(const Node& node, std::vector<Task>& tasks) {
  examples.serialize(node);
  node.field("spikes", spikes.all);
  node.field("isolated_spikes", spikes.isolated);
  node.choice("effort", effort, {"fast", "default", "thorough"});
  node.field("seed", seed);
  node.list("trials", trials, kMaxTasks, [&](const Node& item, Trial& trial) {
    serialize_rows(item, "training", trial.split.training, examples.rows.rows());
    serialize_rows(item, "held_out", trial.split.held_out, examples.rows.rows());
    serialize_rows(item, "tested", trial.tested, examples.rows.rows());
    require(!trial.split.training.empty() && !trial.split.held_out.empty(),
            "the job is damaged: a fold has no rows");
  });
  node.tensor("gains", gains, std::ssize(trials), examples.shape.features);
  node.list("tasks", tasks, kMaxTasks, [&](const Node& item, Task& task) {
    item.choice("kind", task.kind, member_names());
    item.bounded("trial", task.trial, 0, std::ssize(trials) - 1);
  });
}

std::string Regressor::train_member(std::string_view job_bytes, Index index,
                                    const Runtime& runtime) {
  MemberJob job;
  std::vector<MemberJob::Task> tasks;
  job.serialize(Archive::from_bytes(job_bytes).reader(), tasks);
  require_between("the member's index", index, 0, std::ssize(tasks) - 1);

  ThreadPool pool(runtime);
  const Fold<float> fold = job.fold(tasks[index].trial);
  const MemberTask task = job.prepare(tasks[index], fold);
  const std::unique_ptr<Learner> learner = job.recipe().learner(tasks[index].kind);
  pool.expect(learner->work(task));
  Archive result;
  learner->train(task, pool)->serialize(result.writer(), job.examples.shape, pool);
  return result.to_bytes();
}

}  // namespace askance
