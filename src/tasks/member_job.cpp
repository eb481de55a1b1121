#include "tasks/member_job.h"

#include "models/members/deep_gp_member.h"
#include "models/members/deep_kernel_member.h"
#include "store/archive.h"

namespace askance {
namespace {

// More rows than the members can visit would only take memory.
constexpr Index kMaxTrainingRows = Index{1} << 22;

void serialize_settings(const Node& node, Effort& effort, uint64_t& seed) {
  node.choice("effort", effort, {"fast", "default", "thorough"});
  node.field("seed", seed);
}

}  // namespace

MemberJob::MemberJob(const RowStore<float>& rows, Effort effort, uint64_t seed)
    : rows(rows),
      effort(effort),
      seed(seed),
      plan(rows.rows(), rows.width() - 2, effort),
      order(Random(seed).fork(0).choose(kMaxTrainingRows, rows.rows())),
      gains(plan.folds, rows.width() - 2) {
  fill<double>(gains, 1);
  for (Index k = 0; k < plan.folds; ++k) {
    const auto first = order.begin() + k * plan.held_out;
    Fold<float> fold{&rows, {first + plan.held_out, order.end()}, {first, first + plan.held_out}};
    fold.training.insert(fold.training.end(), order.begin(), first);
    folds.push_back(std::move(fold));
  }
}

double MemberJob::work(Index i) const {
  return kind(i) == MemberKind::kDeepGp ? DeepGpMember::work(rows.rows())
                                        : static_cast<double>(plan.steps(kind(i)) * plan.batch);
}

std::unique_ptr<Member> MemberJob::train(Index i, ThreadPool& pool) const {
  const Index k = i % plan.folds;
  const Random own = Random(seed).fork(2 + static_cast<Index>(kind(i))).fork(k);
  if (kind(i) == MemberKind::kDeepGp) return std::make_unique<DeepGpMember>(folds[k], own, pool);
  return std::make_unique<DeepKernelMember>(plan.recipe(kind(i)), folds[k], gains.span(k),
                                            plan.steps(kind(i)), plan.batch, own, pool);
}

std::vector<std::unique_ptr<Member>> MemberJob::train_all(const MemberDelegate& delegate,
                                                          ThreadPool& pool) {
  std::vector<std::unique_ptr<Member>> copies(count());
  if (!delegate) {
    pool.for_each(count(), [&](Index i) { copies[i] = train(i, pool); });
    return copies;
  }
  Archive job;
  serialize_settings(job.writer(), effort, seed);
  job.writer().entries("rows", rows.values());
  job.writer().entries("gains", gains.view());
  const std::vector<std::string> results = delegate(job.to_bytes(), count());
  require(std::ssize(results) == count(), "the delegate trained ", results.size(), " members of ",
          count());
  for (Index i = 0; i < count(); ++i) {
    Archive result = Archive::from_bytes(results[i]);
    copies[i] = blank_member(kind(i));
    copies[i]->serialize(result.reader(), gains.cols, pool);
    pool.advance(work(i));
  }
  return copies;
}

std::string Regressor::train_member(std::string_view job_bytes, Index index,
                                    const Runtime& runtime) {
  Archive given = Archive::from_bytes(job_bytes);
  Effort effort{};
  uint64_t seed = 0;
  serialize_settings(given.reader(), effort, seed);
  const auto [count, width] = given.reader().checked_shape<float>("rows", -1, -1);
  require(count >= 2 && width >= 3, "the job is damaged: it has no rows");
  const RowStore<float> rows(count, width);
  given.reader().entries("rows", rows.values());
  const MemberJob job(rows, effort, seed);
  given.reader().entries("gains", job.gains.view());
  require_between("the member's index", index, 0, job.count() - 1);

  ThreadPool pool(runtime);
  pool.expect(job.work(index));
  Archive result;
  job.train(index, pool)->serialize(result.writer(), job.gains.cols, pool);
  return result.to_bytes();
}

}  // namespace askance
