#include "tasks/ensemble_weights.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr Index kGreedyPicks = 20;
// A held-out row is predicted by one copy, and a new row by all of them, which does better. The
// exact GP has no such gain to come, so it is handicapped by about that much.
constexpr double kExactHandicap = 0.08;

}  // namespace

// A mixture's CRPS is sum_a w_a E|X_a - y| - sum_ab w_a w_b E|X_a - X_b| / 2, so the means of
// those terms serve every choice of weights. Families are picked greedily, with replacement.
void choose_weights(std::vector<Family>& families, const std::vector<Matrix<double>>& predictions,
                    In<double> targets, ThreadPool& pool) {
  const Index count = std::ssize(families);
  const Matrix<double> distances(count, count);
  const Matrix<double> densities(count, targets.cols);
  pool.for_each(count * count, [&](Index pair) {
    const Index a = pair / count;
    const Index b = pair % count;
    if (b > a) return;
    const Mixture<double> first = Prediction::over(predictions[a]).mixture;
    const View<double> values = scratch_like(targets);
    MixtureDistance<double>{values[0], first, Prediction::over(predictions[b]).mixture}.run();
    distances[a][b] = distances[b][a] = dot<double>(values) / static_cast<double>(targets.cols);
    if (b < a) return;
    MixtureLogDensity<double>{densities[a], first, targets[0]}.run();
    Apply<double>{densities.row(a), densities.row(a), Function::kExp}.run();
    MixtureCrps<double>{values[0], first, targets[0]}.run();
    families[a].validation_crps = dot<double>(values) / static_cast<double>(targets.cols);
  });
  std::vector<double> picks(count);
  double total = 0;
  const auto score_with = [&](Index extra) {
    const ScratchScope scope;
    const View<double> mixed = scratch_zeros<double>(1, targets.cols);
    double score = 0;
    const auto weight = [&](Index a) { return (picks[a] + (a == extra ? 1 : 0)) / (total + 1); };
    for (Index a = 0; a < count; ++a) {
      add(mixed, densities.row(a), weight(a));
      score += weight(a) * (families[a].validation_crps + distances[a][a] / 2);
      for (Index b = 0; b < count; ++b) score -= weight(a) * weight(b) * distances[a][b] / 2;
    }
    Apply<double>{mixed, mixed, Function::kLog}.run();
    const double exact = families.back().kind == MemberKind::kExact ? weight(count - 1) : 0;
    return held_out_loss(score, mixed.span()) + kExactHandicap * exact;
  };
  for (Index pick = 0; pick < kGreedyPicks; ++pick) {
    Index best = 0;
    for (Index a = 1; a < count; ++a) best = score_with(a) < score_with(best) ? a : best;
    ++picks[best];
    ++total;
  }
  for (Index a = 0; a < count; ++a) families[a].weight = picks[a] / total;
}

}  // namespace askance
