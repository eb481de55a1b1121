#include "models/members/deep_kernel_member.h"

#include "compute/arithmetic.h"
#include "train/trainer.h"

namespace askance {
namespace {

constexpr double kRate = 0.006;
constexpr double kRampSteps = 40;
constexpr double kDecayingShare = 0.7;
constexpr Index kAveragingInterval = 20;
constexpr Index kChecks = 40;
constexpr double kPatience = 0.4;
// Over the number of validation rows, the gain that a check needs over the start. Where the
// features say nothing, the luckiest of many checks on a few rows would otherwise win.
constexpr double kMinImprovement = 2;
constexpr Index kTile = 128;

}  // namespace

DeepKernelMember::DeepKernelMember(const DeepKernelRecipe& recipe, const Fold<float>& fold,
                                   std::span<const double> gains, Index steps, Index batch,
                                   Random random, ThreadPool& pool) {
  gp_.emplace(DeepKernelLayout<float>(recipe, fold, gains));
  gp_->initialise(&fold, gains, random.fork(0));
  const View<float> current = gp_->parameters().learned();
  const Matrix<float> average(current);
  const Matrix<float> best(current);
  // The start is the targets' own distribution, which is right if the features say nothing.
  double best_score =
      validation_score(fold, pool) - kMinImprovement / static_cast<double>(fold.validation.size());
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
    const double score = validation_score(fold, pool);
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
    return kRate * std::min((t + 1) / kRampSteps, 1.0) *
           std::min((1 - t / static_cast<double>(steps)) / kDecayingShare, 1.0);
  };
  const Schedule schedule{steps,
                          batch,
                          random.fork(1),
                          rate,
                          {.first_decay = 0.95, .second_decay = 0.99, .largest_norm = 1},
                          watch};
  const TrainingSummary summary = train(*gp_, schedule, pool);
  pool.advance(static_cast<double>((steps - summary.steps) * batch));
  copy<float>(current, best);
  if (!gp_->prepare(pool))
    throw TrainingError("a deep-kernel member's covariance cannot be factorised");
}

double DeepKernelMember::validation_score(const Fold<float>& fold, ThreadPool& pool) {
  if (!gp_->prepare(pool)) return INFINITY;
  double crps = 0;
  std::vector<double> densities;
  for (std::span<const Index> rest = fold.validation; !rest.empty();
       rest = rest.subspan(std::min<size_t>(kTile, rest.size()))) {
    const ScratchScope scope;
    const View<float> rows = fold.rows->gather(rest.first(std::min<size_t>(kTile, rest.size())));
    const View<float> scores = scratch<float>(1, rows.cols);
    const Mixture<float> mixture = gp_->forward(rows).head.mixture;
    MixtureCrps<float>{scores[0], mixture, rows[fold.features()]}.run();
    crps += dot<float>(scores);
    MixtureLogDensity<float>{scores[0], mixture, rows[fold.features()]}.run();
    densities.insert(densities.end(), scores[0], scores[0] + scores.cols);
  }
  return held_out_loss(crps / static_cast<double>(densities.size()), densities);
}

void DeepKernelMember::predict(In<float> u, const Prediction& out) const {
  const ScratchScope scope;
  const auto trace = gp_->forward(u);
  Widen<float>{out.mixture.weights, trace.head.mixture.weights}.run();
  Widen<float>{out.mixture.means, trace.head.mixture.means}.run();
  Widen<float>{out.mixture.variances, trace.head.mixture.variances}.run();
  std::copy_n(trace.model_variance[0], u.cols, out.model_variance);
}

void DeepKernelMember::serialize(const Node& node, Index features, ThreadPool& pool) {
  DeepKernelLayout<float> loaded;
  (node.loading() ? loaded : gp_->layout()).serialize(node, features);
  if (node.loading()) gp_.emplace(std::move(loaded));
  serialize_parameters(node.child("parameters"), *gp_, pool);
}

}  // namespace askance
