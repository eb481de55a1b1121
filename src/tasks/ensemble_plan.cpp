#include "tasks/ensemble_plan.h"

#include "compute/tune.h"
#include "models/members/exact_member.h"

namespace askance {
namespace {

constexpr Index kSmallTable = 2000;
constexpr Index kLargeTable = 20'000;
constexpr Index kMostHeldOut = 2000;
constexpr Index kWideTable = 256;

}  // namespace

EnsemblePlan::EnsemblePlan(Index rows, Index features, Effort effort) {
  const bool small = rows <= kSmallTable;
  const int mask = int(TUNE("KINDS", 7));
  if (mask & 16) kinds.push_back(MemberKind::kDeepGp);
  if (mask & 4) kinds.push_back(MemberKind::kDropout);
  if (mask & 1) kinds.push_back(MemberKind::kSharp);
  if (mask & 2) kinds.push_back(MemberKind::kSmooth);
  folds = small                ? std::min<Index>(Index(TUNE("FOLDS", 5)), rows)
          : rows > kLargeTable ? Index(TUNE("LFOLDS", 1))
                               : Index(TUNE("MFOLDS", 2));
  held_out = small ? rows / std::min<Index>(rows, std::max<Index>(folds, 5))
                   : std::min(rows / 10, kMostHeldOut);
  units = small ? 64 : Index(TUNE("UNITS", 128));
  batch = std::min<Index>(small ? 128 : Index(TUNE("BATCH", 256)), rows - held_out);
  steps = small ? std::clamp<Index>(4 * rows, 200, Index(TUNE("SSTEPS", 800)))
                : Index(TUNE("STEPS", 1) * double(std::clamp<Index>(rows / 5, 2000, 8000)));
  has_exact = rows <= ExactMember::kMostRows && TUNE("EXACT", 1) > 0;
  screens = TUNE("SCREEN", 1) > 0 && rows < TUNE("SCREENROWS", 200) * features;
  exact_bins = features > kWideTable ? 1 : ExactMember::kMostBins;
  exact_batch = std::min<Index>(Index(TUNE("GBATCH", 320)), rows - held_out);
  exact_steps = Index(TUNE("GSTEPS", 80));
  (void)effort;
}

DeepKernelRecipe EnsemblePlan::recipe(MemberKind kind) const {
  if (kind == MemberKind::kSharp) return {units, 0.2, 4, 0.05, 0};
  if (kind == MemberKind::kSmooth) return {units, 0, 1, 0.3, 0};
  return {units, 0.1, 2, 0.2, 0.1};
}

}  // namespace askance
