#include "train/trainer.h"

#include <cmath>
#include <numbers>

#include "compute/arithmetic.h"
#include "train/checkpoint.h"
#include "train/executor.h"

namespace askance {
namespace {

constexpr Index kSnapshotInterval = 50;
constexpr Index kMaxRollbacks = 16;
constexpr Index kTracePoints = 100;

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

  void serialize(const Node& node, Index steps) {
    node.entries("learned", learned.view());
    node.entries("wide", wide.view());
    node.entries("moments", moments.view());
    node.bounded("step", step, 0, steps);
    const size_t points = trace.size();
    node.field("trace", trace);
    require(trace.size() == points, "the checkpoint is damaged");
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
        stretch_(std::max<Index>(1, ceil_div(schedule.steps, kTracePoints))),
        trace_(ceil_div(schedule.steps, stretch_)),
        snapshot_{Matrix<T>(parameters_.learned()), Matrix<double>(parameters_.wide_learned()),
                  Matrix<T>(adam_.moments()), 0, trace_} {}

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
      if (step_ == end) return summary();
      const double rate_scale = std::ldexp(1.0, static_cast<int>(-rollbacks_));
      objective_.update(step_, rate_scale, executor_.gradient());
      adam_.ascend(executor_.gradient(), step_, rate_scale * schedule_.rate(step_), pool_);
      trace_[step_++ / stretch_] += value;
      pool_.advance(static_cast<double>(schedule_.batch));
      if (schedule_.watch && !schedule_.watch(step_)) end = step_;
    }
  }

 private:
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

  TrainingSummary summary() const {
    TrainingSummary summary{step_, rollbacks_, {}};
    for (Index first = 0; first < step_; first += stretch_) {
      summary.objective.push_back(trace_[first / stretch_] /
                                  static_cast<double>(std::min(stretch_, step_ - first)));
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
}

}  // namespace askance
