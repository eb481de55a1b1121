#include "models/regressor/recipe.h"

#include "models/members/deep_gp_member.h"
#include "models/members/deep_kernel_member.h"

namespace askance {
namespace {

// Up to here every row is held out once, and the networks are shallower.
constexpr Index kSmallTable = 2000;
// Beyond this, there are rows enough for deeper trees.
constexpr Index kLargeTable = 16'000;
// The exact GP takes the cube of the rows in time.
constexpr Index kMaxExactRows = 4000;
// Beyond this, the exact GP's additive part would be most of its cost.
constexpr Index kWideTable = 256;
// With more rows than this for each feature, there is no screening.
constexpr Index kRowsAFeature = 200;

}  // namespace

RegressorRecipe::RegressorRecipe(Index rows, Index features, Effort effort) {
  const bool small = rows <= kSmallTable;
  const bool fast = effort == Effort::kFast;
  // On a large table, a further copy gains about a quarter of a percent of CRPS.
  folds = fast ? 2 : small ? std::min<Index>(5, rows) : effort == Effort::kThorough ? 4 : 3;
  // A tenth of a large table is enough to stop on, and leaves the rest to learn from.
  held_out = small ? rows / std::min<Index>(5, rows) : std::min<Index>(rows / 10, 2000);

  // Steps grow with the rows until more of them hardly gain.
  sharp = smooth = dropout = {.architecture = {.layers = small ? 4 : 6},
                              .steps = small ? std::clamp<Index>(4 * rows, 200, 800)
                                             : std::clamp<Index>(rows / 15, 1200, 2500),
                              .batch = small ? 128 : 256};
  // The three span the range from rough to smooth, and held-out rows choose among them.
  sharp.bin_gain = 4;
  sharp.decay = 0.05;
  if (!small) sharp.steps = std::clamp<Index>(rows * 3 / 10, 3000, 12'000);
  smooth.architecture.bin_width = 0;
  smooth.decay = 0.3;
  dropout.bin_deviation = 0.1;
  dropout.bin_gain = 2;
  dropout.decay = 0.2;
  dropout.dropout = 0.1;

  if (features > kWideTable) exact.bins = 1;
  // Oblivious trees overfit less than free ones, and predict several times as fast. The CRPS cares
  // for the bulk of the errors, which a few gross ones must not distract from.
  boosted.mean = {.rate = 0.08F,
                  .max_depth = rows <= kLargeTable ? 6 : 8,
                  .min_leaf_rows = 1,
                  .ridge = 6,
                  .feature_share = 0.85,
                  .oblivious = true,
                  .huber_reach = 2};
  // Errors and spikes are noisy targets, so their trees are few and small, with large leaves.
  boosted.rest = {.rate = 0.15F,
                  .max_trees = 200,
                  .patience = 12,
                  .max_depth = 4,
                  .min_leaf_rows = 20,
                  .oblivious = true};

  kinds = {MemberKind::kSharp, MemberKind::kDropout, MemberKind::kSmooth, MemberKind::kBoosted};
  if (fast) {
    kinds = {MemberKind::kSharp, MemberKind::kBoosted};
    sharp.steps = small ? sharp.steps / 2 : std::clamp<Index>(rows / 10, 1000, 2500);
    exact.batch = 192;
    exact.steps = 50;
  } else if (effort == Effort::kThorough) {
    kinds.insert(kinds.begin(), MemberKind::kDeepGp);
    for (Index* steps : {&sharp.steps, &smooth.steps, &dropout.steps, &exact.steps}) *steps *= 2;
  } else if (!small) {
    std::erase(kinds, MemberKind::kDropout);
  }
  if (rows <= (fast ? kSmallTable : kMaxExactRows)) kinds.push_back(MemberKind::kExact);
  if ((fast ? 4 : 1) * rows < kRowsAFeature * features) screening = MemberKind::kExact;
}

std::unique_ptr<Learner> RegressorRecipe::learner(MemberKind kind) const {
  switch (kind) {
    case MemberKind::kSharp: return std::make_unique<DeepKernelLearner>(sharp);
    case MemberKind::kSmooth: return std::make_unique<DeepKernelLearner>(smooth);
    case MemberKind::kDropout: return std::make_unique<DeepKernelLearner>(dropout);
    case MemberKind::kExact: return std::make_unique<ExactLearner>(exact);
    case MemberKind::kDeepGp: return std::make_unique<DeepGpLearner>();
    case MemberKind::kBoosted: break;
  }
  return std::make_unique<BoostedLearner>(boosted);
}

}  // namespace askance
