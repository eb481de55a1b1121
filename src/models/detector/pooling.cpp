#include "models/detector/pooling.h"

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxVerdicts = 16;

}  // namespace

Pooling::Pooling(In<float> held_out, const DetectorRecipe& recipe) : verdicts_(recipe.verdicts) {
  for (Index view = 0; view < kViewScores; ++view) {
    const Calibrator ranks({held_out[view], held_out[view] + held_out.cols});
    // Rarity is minus a log frequency already, so a row is no more surprising than it is rare.
    const double max_slope = view == kCellRarityScore ? 1 : INFINITY;
    scales_.push_back(
        ScoreMap::to_surprisal(ranks, recipe.trusted_share, recipe.curvatures[view], max_slope));
  }
}

void Pooling::pool(double* out, In<float> scores) const {
  const ScratchScope scope;
  const View<double> sums = scratch<double>(std::ssize(verdicts_), scores.cols);
  const View<double> evidence = scratch<double>(1, scores.cols);
  for (Index k = 0; k < sums.rows; ++k) fill(sums.row(k), verdicts_[k].offset);
  for (Index view = 0; view < kViewScores; ++view) {
    const auto weighs = [&](const Verdict& verdict) { return verdict.weights[view] != 0; };
    if (std::ranges::none_of(verdicts_, weighs)) continue;
    std::ranges::transform(scores.span(view), evidence[0], std::cref(scales_[view]));
    for (Index k = 0; k < sums.rows; ++k) add(sums.row(k), evidence, verdicts_[k].weights[view]);
  }
  SoftmaxColumns<double>{sums, out}.run();
}

void Pooling::serialize(const Node& node) {
  node.list("scales", scales_, kViewScores,
            [](const Node& item, ScoreMap& scale) { scale.serialize(item); });
  bool sound = scales_.size() == kViewScores;
  node.list("verdicts", verdicts_, kMaxVerdicts, [&](const Node& item, Verdict& verdict) {
    item.field("weights", verdict.weights);
    item.field("offset", verdict.offset);
    sound &= verdict.weights.size() == kViewScores;
  });
  require(sound && !verdicts_.empty(), "the model file is damaged: its views do not add up");
}

}  // namespace askance
