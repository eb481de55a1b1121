#pragma once

#include "askance/regressor.h"
#include "models/inputs/input_map.h"
#include "models/members/boosted_member.h"
#include "models/members/deep_kernel.h"
#include "models/members/exact_member.h"
#include "models/regressor/familiarity.h"

namespace askance {

enum class MemberKind { kSharp, kSmooth, kDropout, kExact, kDeepGp, kBoosted };

// Every setting of a Regressor's fit. What its predictions depend on is saved with the model, by
// the part that uses it, so any of these can change without harm to a saved model.
struct RegressorRecipe {
  RegressorRecipe(Index rows, Index features, Effort effort);

  std::unique_ptr<Learner> learner(MemberKind kind) const;

  // The slowest first, so that threads finish together.
  std::vector<MemberKind> kinds;
  // Each kind has a copy for each fold. Their mixture is better than any one of them.
  Index folds = 0;
  Index held_out = 0;  // rows in each fold

  // For targets with little noise. The other two are for where it overfits, and soon settle.
  DeepKernelRecipe sharp;
  DeepKernelRecipe smooth;
  DeepKernelRecipe dropout;
  ExactRecipe exact;
  BoostedRecipe boosted;

  // With few rows for each feature, a network cannot find the useful ones by itself. This kind is
  // then trained first, and its relevances say which features the networks start from.
  std::optional<MemberKind> screening;
  // A feature with this share of the highest relevance starts with a gain of one.
  double full_relevance = 0.3;
  // One with less gain than this is dropped, and so are all but the most relevant.
  double min_gain = 0.1;
  Index max_screened = 256;

  // Further fits show how the members do on later rows and on new entities. The model does not keep
  // them, so they can be short.
  double probe_budget = 0.3;
  // Earlier origins would judge a model that has seen much less than the real one.
  std::vector<double> backtest_origins = {0.6, 0.8};
  Index entity_splits = 2;
  double entity_share = 0.25;
  // A probe with fewer rows than this would say nothing of the real model.
  Index min_probe_rows = 24;
  // Enough to fit a few weights and a width.
  Index max_tested = 2000;
  // Probes see few entities or stretches of time, so their weights are drawn towards the usual
  // ones.
  double probe_trust = 0.7;

  // The greedy choice of weights is averaged over bootstrap samples (Caruana and others, 2004), and
  // a kind with less weight than this is not worth its time in every prediction.
  Index weight_samples = 12;
  Index greedy_picks = 12;
  double min_weight = 0.06;
  // What a further copy takes off the mixture's variance goes with the square of its weight, so a
  // kind keeps only as many as get about this much each.
  double copy_weight = 0.07;
  // This share of the weight is spread evenly over the kinds whose CRPS is within the margin of the
  // best.
  double even_share = 0.4;
  double rival_margin = 0.06;

  FamiliarityRecipe familiarity;
  // On a logarithmic scale, a broad component sized by a larger error would set a row's mean.
  double max_warped_error = 0.3;

  // The means of this many rows add up to their total. The tilt that does it is one number, for
  // which a few of them are enough.
  Index balance_rows = 100'000;
  Index tilt_rows = 1024;
  // A hundred for each stretch of time over which the trend averages.
  Index history_rows = 6000;
  // Explanations take time in proportion to the background, and are steady with this many rows.
  Index background_rows = 32;
  Index background_candidates = 512;

  // More rows than the members can visit would only take memory.
  static constexpr Index kMaxRows = Index{1} << 22;
};

}  // namespace askance
