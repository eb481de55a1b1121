#include "train/trainer.h"

#include <cmath>
#include <numbers>

#include "compute/arithmetic.h"
#include "train/checkpoint.h"
#include "train/executor.h"
#include "train/validation_curve.h"

namespace askance {
namespace {

constexpr Index kSnapshotInterval = 50;
constexpr Index kMaxRollbacks = 16;

template <class T>
bool is_finite(View<T> values) {
  return std::isfinite(dot<T>(values));
}

// Everything that the next step depends on.
template <class T>
struct State {
  Matrix<T> learned;
  Matrix<double> wide;
  Matrix<T> moments;
  Index step = 0;
  std::vector<double> trace;  // sums of the objective over stretches of steps
  ValidationCurve<T> curve;

  void serialize(const Node& node, Index steps) {
    node.entries("learned", learned.view());
    node.entries("wide", wide.view());
    node.entries("moments", moments.view());
    node.bounded("step", step, 0, steps);
    const size_t points = trace.size();
    node.field("trace", trace);
    curve.serialize(node.child("curve"));
    require(trace.size() == points && curve.scores().size() <= points, "the checkpoint is damaged");
  }
};

template <class T>
class Trainer {
 public:
  Trainer(Objective<T>& objective, const Schedule& schedule, ThreadPool& pool)
      : objective_(objective),
        parameters_(objective.parameters()),
        schedule_(schedule),
        pool_(pool),
        executor_(objective, schedule.batch),
        adam_(parameters_, schedule.adam),
        picks_(schedule.batch),
        stretch_(std::max<Index>(1, ceil_div(schedule.steps, kCurvePoints))),
        trace_(ceil_div(schedule.steps, stretch_)),
        curve_(parameters_, schedule.monitor.patience),
        snapshot_{Matrix<T>(parameters_.learned()),
                  Matrix<double>(parameters_.wide_learned()),
                  Matrix<T>(adam_.moments()),
                  0,
                  trace_,
                  curve_} {}

  TrainingSummary run() {
    resume();
    // The pass after the last step only checks where that step landed.
    for (Index end = schedule_.steps;;) {
      pick_batch(picks_, step_, objective_.rows(), schedule_.random.fork(0));
      const double value = executor_.evaluate(picks_, schedule_.random.fork(1).fork(step_), pool_);
      if (!std::isfinite(value) || !keep_snapshot(step_ == end)) {
        roll_back();
        end = schedule_.steps;
        continue;
      }
      validate(step_ == end);
      if (!report(step_ == end) || curve_.exhausted() || step_ == end) return finish();
      const double rate_scale = std::ldexp(1.0, static_cast<int>(-rollbacks_));
      objective_.update(step_, rate_scale, executor_.gradient());
      adam_.ascend(executor_.gradient(), step_, rate_scale * schedule_.rate(step_), pool_);
      trace_[step_++ / stretch_] += value;
      pool_.advance(static_cast<double>(schedule_.batch));
      if (schedule_.watch && !schedule_.watch(step_)) end = step_;
    }
  }

 private:
  bool ends_stretch(bool last) const { return step_ > 0 && (last || step_ % stretch_ == 0); }

  double mean_objective(Index stretch) const {
    return trace_[stretch] / static_cast<double>(std::min(stretch_, step_ - stretch * stretch_));
  }

  // A held-out row far from all others can overflow, and a model file holds only finite numbers.
  void validate(bool last) {
    if (!schedule_.monitor.validate || !ends_stretch(last)) return;
    const double score = schedule_.monitor.validate();
    curve_.record(std::isfinite(score) ? score : std::numeric_limits<float>::lowest(), parameters_);
  }

  bool report(bool last) const {
    if (!schedule_.monitor.report || !ends_stretch(last)) return true;
    TrainingStep now{.step = schedule_.steps_before + step_,
                     .steps = schedule_.steps_before + schedule_.steps + schedule_.steps_after,
                     .objective = mean_objective((step_ - 1) / stretch_)};
    if (schedule_.monitor.validate) now.validation = curve_.scores().back();
    return schedule_.monitor.report(now);
  }

  // False if the state is not fit to be returned to.
  bool keep_snapshot(bool last) {
    Checkpoint* checkpoint = schedule_.checkpoint;
    const bool due =
        checkpoint != nullptr && step_ > 0 && checkpoint->is_due(step_, schedule_.steps);
    if (step_ % kSnapshotInterval != 0 && !last && !due) return true;
    if (!is_finite(parameters_.learned()) || !is_finite(parameters_.wide_learned()) ||
        !is_finite(adam_.moments())) {
      return false;
    }
    copy<T>(snapshot_.learned, parameters_.learned());
    copy<double>(snapshot_.wide, parameters_.wide_learned());
    copy<T>(snapshot_.moments, adam_.moments());
    snapshot_.step = step_;
    snapshot_.trace = trace_;
    snapshot_.curve = curve_;
    if (due) {
      serialize(checkpoint->writer(schedule_.stage));
      checkpoint->write();
    }
    return true;
  }

  void restore() {
    copy<T>(parameters_.learned(), snapshot_.learned);
    copy<double>(parameters_.wide_learned(), snapshot_.wide);
    copy<T>(adam_.moments(), snapshot_.moments);
    step_ = snapshot_.step;
    trace_ = snapshot_.trace;
    curve_ = snapshot_.curve;
  }

  void roll_back() {
    if (++rollbacks_ > kMaxRollbacks) {
      throw TrainingError(sentence("training diverged near step ", step_,
                                   ", even after it was slowed down ", kMaxRollbacks,
                                   " times; lower the learning rate, or use float64"));
    }
    restore();
    adam_.forget_rotations();
  }

  void resume() {
    if (schedule_.checkpoint == nullptr || !schedule_.checkpoint->has(schedule_.stage)) return;
    serialize(schedule_.checkpoint->reader(schedule_.stage));
    restore();
    pool_.advance(static_cast<double>(step_ * schedule_.batch));
  }

  void serialize(const Node& node) {
    snapshot_.serialize(node, schedule_.steps);
    node.bounded("rollbacks", rollbacks_, 0, kMaxRollbacks);
  }

  TrainingSummary finish() {
    TrainingSummary summary{.steps = schedule_.steps_before + step_,
                            .rollbacks = rollbacks_,
                            .validation = curve_.scores(),
                            .best_step = schedule_.steps_before + step_};
    for (Index first = 0; first < step_; first += stretch_) {
      summary.objective.push_back(mean_objective(first / stretch_));
      summary.curve_steps.push_back(schedule_.steps_before + std::min(first + stretch_, step_));
    }
    if (curve_.best() >= 0) {
      summary.best_step = summary.curve_steps[curve_.best()];
      curve_.restore_best(parameters_);
      if (!objective_.prepare(pool_))
        throw TrainingError("the best parameters cannot be factorised");
    }
    return summary;
  }

  Objective<T>& objective_;
  Parameters<T>& parameters_;
  const Schedule& schedule_;
  ThreadPool& pool_;
  Executor<T> executor_;
  Adam<T> adam_;
  std::vector<Index> picks_;
  Index stretch_;
  std::vector<double> trace_;
  ValidationCurve<T> curve_;
  State<T> snapshot_;
  Index step_ = 0;
  Index rollbacks_ = 0;
};

}  // namespace

template <class T>
TrainingSummary train(Objective<T>& objective, const Schedule& schedule, ThreadPool& pool) {
  return Trainer<T>(objective, schedule, pool).run();
}

template TrainingSummary train(Objective<float>&, const Schedule&, ThreadPool&);
template TrainingSummary train(Objective<double>&, const Schedule&, ThreadPool&);

void pick_batch(std::span<Index> picks, Index step, Index rows, Random random) {
  const Index batch = std::ssize(picks);
  const Index batches_a_pass = std::max<Index>(rows / batch, 1);
  const Random order = random.fork(step / batches_a_pass);
  Index position = step % batches_a_pass * batch;
  for (Index& pick : picks) {
    pick = order.permuted(position, rows);
    if (++position == rows) position = 0;
  }
}

double cosine_decay(Index step, Index steps) {
  return 0.01 + 0.495 * (1 + std::cos(std::numbers::pi * static_cast<double>(step) /
                                      static_cast<double>(steps)));
}

void serialize(const Node& node, TrainingSummary& summary) {
  node.field("steps", summary.steps);
  node.field("rollbacks", summary.rollbacks);
  node.field("objective", summary.objective);
  node.field("validation", summary.validation);
  node.field("curve_steps", summary.curve_steps);
  node.field("best_step", summary.best_step);
  const size_t points = summary.objective.size();
  require(summary.curve_steps.size() == points &&
              (summary.validation.empty() || summary.validation.size() == points),
          "the model file is damaged: its training curves differ in length");
}

}  // namespace askance
