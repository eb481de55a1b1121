#include "tasks/ensemble_plan.h"

#include "models/members/exact_member.h"

namespace askance {
namespace {

constexpr Index kSmallTable = 2000;
constexpr Index kLargeTable = 20'000;
constexpr Index kMostHeldOut = 2000;
constexpr Index kWideTable = 256;
constexpr Index kSmallFolds = 5;
// With more rows than this for each feature, a network finds the useful ones by itself.
constexpr Index kRowsAFeature = 200;

}  // namespace

EnsemblePlan::EnsemblePlan(Index rows, Index features, Effort effort) {
  const bool small = rows <= kSmallTable;
  kinds = {MemberKind::kDropout, MemberKind::kSharp, MemberKind::kSmooth};
  folds = small ? std::min(kSmallFolds, rows) : 2;
  held_out = small ? rows / folds : std::min(rows / 10, kMostHeldOut);
  units = small ? 64 : 128;
  batch = std::min<Index>(small ? 128 : 256, rows - held_out);
  steps = small ? std::clamp<Index>(4 * rows, 200, 800) : std::clamp<Index>(rows / 10, 1200, 4000);
  has_exact = rows <= ExactMember::kMostRows;
  screens = rows < kRowsAFeature * features;
  exact_bins = features > kWideTable ? 1 : ExactMember::kMostBins;
  exact_batch = std::min<Index>(320, rows - held_out);
  exact_steps = 80;

  if (effort == Effort::kFast) {
    kinds = {MemberKind::kSharp};
    folds = 2;
    steps = small ? steps / 2 : std::clamp<Index>(rows / 12, 1000, 2000);
    has_exact = small;
    screens = 4 * rows < kRowsAFeature * features;
    exact_batch = std::min<Index>(exact_batch, 192);
    exact_steps = 50;
  } else if (effort == Effort::kThorough) {
    kinds.insert(kinds.begin(), MemberKind::kDeepGp);
    folds = small ? folds : 4;
    steps *= 2;
    exact_steps *= 2;
  } else if (rows > kLargeTable) {
    std::erase(kinds, MemberKind::kDropout);
  }
}

DeepKernelRecipe EnsemblePlan::recipe(MemberKind kind) const {
  if (kind == MemberKind::kSharp) return {units, 0.2, 4, 0.05, 0};
  if (kind == MemberKind::kSmooth) return {units, 0, 1, 0.3, 0};
  return {units, 0.1, 2, 0.2, 0.1};
}

}  // namespace askance
