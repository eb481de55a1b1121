#include "train/early_stopping.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr double kRampSteps = 40;
constexpr double kDecayingShare = 0.7;
constexpr Index kAveragingInterval = 20;
constexpr Index kChecks = 40;
// The share of the steps that may pass without a better check.
constexpr double kPatience = 0.4;

}  // namespace

void train_with_early_stopping(Objective<float>& objective, const EarlyStopping& stopping,
                               const std::function<double()>& held_out_loss, Random random,
                               ThreadPool& pool) {
  const Index steps = stopping.steps;
  const Index batch = stopping.batch;
  const View<float> current = objective.parameters().learned();
  const Matrix<float> average(current);
  const Matrix<float> best(current);
  double best_score = held_out_loss() - stopping.min_improvement;
  Index best_step = 0;
  const Index check_interval =
      kAveragingInterval * std::max<Index>(1, steps / (kChecks * kAveragingInterval));
  const auto watch = [&](Index done) {
    if (done % kAveragingInterval != 0 && done != steps) return true;
    if (!std::isfinite(dot<float>(current))) return true;  // the trainer is about to roll back
    const Index earlier = (done - 1) / kAveragingInterval;
    const float keep =
        std::min(0.8F, static_cast<float>(earlier) / static_cast<float>(earlier + 4));
    Combine<float>{average, current, 1 - keep, keep}.run();
    if (done % check_interval != 0 && done != steps) return true;
    std::ranges::swap_ranges(current.span(), average.span());
    const double score = held_out_loss();
    std::ranges::swap_ranges(current.span(), average.span());
    if (score < best_score) {
      best_score = score;
      best_step = done;
      copy<float>(best, average);
    }
    return static_cast<double>(done - best_step) < kPatience * static_cast<double>(steps);
  };
  const auto rate = [&](Index step) {
    const auto t = static_cast<double>(step);
    return stopping.rate * std::min((t + 1) / kRampSteps, 1.0) *
           std::min((1 - t / static_cast<double>(steps)) / kDecayingShare, 1.0);
  };
  const Schedule schedule{
      steps, batch, random, rate, {.first_decay = 0.95, .second_decay = 0.99, .largest_norm = 1},
      watch};
  const TrainingSummary summary = train(objective, schedule, pool);
  pool.advance(static_cast<double>((steps - summary.steps) * batch));
  copy<float>(current, best);
}

}  // namespace askance
