#include "tasks/ensemble_plan.h"

#include "models/members/exact_member.h"

namespace askance {
namespace {

constexpr Index kSmallTable = 2000;
constexpr Index kUnits = 64;
constexpr Index kMaxHeldOut = 2000;
constexpr Index kWideTable = 256;
constexpr Index kSmallFolds = 5;
// With more rows than this for each feature, a network finds the useful ones by itself.
constexpr Index kRowsAFeature = 200;

}  // namespace

EnsemblePlan::EnsemblePlan(Index rows, Index features, Effort effort) {
  const bool small = rows <= kSmallTable;
  kinds = {MemberKind::kSharp, MemberKind::kDropout, MemberKind::kSmooth};
  folds = small ? std::min(kSmallFolds, rows) : 2;
  held_out = small ? rows / folds : std::min(rows / 10, kMaxHeldOut);
  layers = small ? 4 : 6;
  batch = std::min<Index>(small ? 128 : 256, rows - held_out);
  other_steps =
      small ? std::clamp<Index>(4 * rows, 200, 800) : std::clamp<Index>(rows / 15, 1200, 2500);
  sharp_steps = small ? other_steps : std::clamp<Index>(rows * 3 / 10, 3000, 12'000);
  has_exact = rows <= ExactMember::kMaxRows;
  screens = rows < kRowsAFeature * features;
  exact_bins = features > kWideTable ? 1 : ExactMember::kMaxBins;
  exact_batch = std::min<Index>(320, rows - held_out);
  exact_steps = 80;

  if (effort == Effort::kFast) {
    kinds = {MemberKind::kSharp};
    folds = 2;
    sharp_steps = small ? sharp_steps / 2 : std::clamp<Index>(rows / 10, 1000, 2500);
    has_exact = small;
    screens = 4 * rows < kRowsAFeature * features;
    exact_batch = std::min<Index>(exact_batch, 192);
    exact_steps = 50;
  } else if (effort == Effort::kThorough) {
    kinds.insert(kinds.begin(), MemberKind::kDeepGp);
    folds = small ? folds : 4;
    sharp_steps *= 2;
    other_steps *= 2;
    exact_steps *= 2;
  } else if (!small) {
    std::erase(kinds, MemberKind::kDropout);
  }
}

DeepKernelRecipe EnsemblePlan::recipe(MemberKind kind) const {
  if (kind == MemberKind::kSharp) return {layers, kUnits, 0.2, 4, 0.05, 0};
  if (kind == MemberKind::kSmooth) return {layers, kUnits, 0, 1, 0.3, 0};
  return {layers, kUnits, 0.1, 2, 0.2, 0.1};
}

}  // namespace askance
