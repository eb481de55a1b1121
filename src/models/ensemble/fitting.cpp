#include "models/ensemble/fitting.h"

#include <map>

#include "compute/arithmetic.h"
#include "models/ensemble/member_job.h"
#include "models/ensemble/weights.h"

namespace askance {
namespace {

constexpr Index kRelevanceSample = 2000;

// Starting gains for the features of the networks. Zero drops a feature.
void set_gains(std::span<double> gains, std::vector<double> relevances,
               const RegressorRecipe& recipe) {
  std::ranges::copy(relevances, gains.begin());
  std::ranges::sort(relevances, std::greater());
  const double full = recipe.full_relevance * relevances[0];
  const Index last = std::min(recipe.max_screened, std::ssize(relevances)) - 1;
  const double least = std::max(recipe.min_gain * full, relevances[last]);
  for (double& value : gains)
    value = value < least ? 0 : full > 0 ? std::min(value / full, 1.0) : 1;
}

Spikes spikes_of(const TargetSpace& space) {
  Spikes spikes{space.spikes(), {}};
  std::ranges::copy_if(spikes.all, std::back_inserter(spikes.isolated),
                       [&](double z) { return space.support().is_isolated(space.value(z)); });
  return spikes;
}

// A copy of each kind for each fold.
std::map<MemberKind, Copies> train_copies(MemberJob& job, std::span<const Fold<float>> folds,
                                          Index ordinary, const MemberDelegate& delegate,
                                          ThreadPool& pool) {
  const RegressorRecipe recipe = job.recipe();
  std::vector<MemberJob::Task> screening;
  std::vector<MemberJob::Task> rest;
  for (Index k = 0; k < ordinary && recipe.screening; ++k)
    screening.push_back({*recipe.screening, k});
  for (const MemberKind kind : recipe.kinds) {
    for (Index k = kind == recipe.screening ? ordinary : 0; k < std::ssize(folds); ++k)
      rest.push_back({kind, k});
  }
  for (const auto* tasks : {&screening, &rest}) {
    for (const MemberJob::Task& task : *tasks)
      pool.expect(recipe.learner(task.kind)->work(job.prepare(task, folds[task.trial])));
  }
  std::map<MemberKind, Copies> copies;
  if (recipe.screening) {
    const Copies& screens = copies[*recipe.screening] = job.train(screening, folds, {}, pool);
    pool.for_each(std::ssize(folds), [&](Index k) {
      const View<float> sample = folds[k].sample(kRelevanceSample).top(folds[k].features());
      set_gains(job.gains.span(k), screens[k % ordinary]->relevances(sample), recipe);
    });
  }
  Copies trained = job.train(rest, folds, delegate, pool);
  for (size_t i = 0; i < rest.size(); ++i) copies[rest[i].kind].push_back(std::move(trained[i]));
  return copies;
}

Matrix<double> side_by_side(std::span<const Matrix<double>> parts) {
  Index cols = 0;
  for (const Matrix<double>& part : parts) cols += part.cols;
  Matrix<double> all(parts[0].rows, cols);
  Index first = 0;
  for (const Matrix<double>& part : parts) {
    copy(all.col_range(first, part.cols), part);
    first += part.cols;
  }
  return all;
}

HeldOut tested_rows(std::span<const Fold<float>> folds, std::span<const double> y) {
  HeldOut out;
  for (Index k = 0; k < std::ssize(folds); ++k) {
    for (const Index row : folds[k].tested) {
      out.rows.push_back(row);
      out.y.push_back(y[row]);
      out.trials.push_back(k);
    }
  }
  return out;
}

}  // namespace

FittedEnsemble fit_ensemble(Examples examples, const ByRelation<std::vector<Trial>>& trials,
                            std::span<const double> y, const TargetSpace& space, Effort effort,
                            uint64_t seed, const MemberDelegate& delegate, ThreadPool& pool) {
  MemberJob job{std::move(examples), spikes_of(space), effort, seed};
  for (const std::vector<Trial>& own : trials)
    job.trials.insert(job.trials.end(), own.begin(), own.end());
  job.gains = Matrix<double>(std::ssize(job.trials), job.examples.shape.features);
  fill<double>(job.gains, 1);
  const RegressorRecipe recipe = job.recipe();
  const Index ordinary = std::ssize(trials[Relation::kAlike]);
  std::vector<Fold<float>> folds(job.trials.size());
  pool.for_each(std::ssize(folds), [&](Index k) { folds[k] = job.fold(k); });

  std::map<MemberKind, Copies> copies = train_copies(job, folds, ordinary, delegate, pool);
  std::vector<Family> families;
  std::vector<std::vector<Matrix<double>>> tested;  // by family, and then by fold
  for (const MemberKind kind : recipe.kinds) {
    tested.push_back(recipe.learner(kind)->predict_tested(copies[kind], folds, ordinary, pool));
    families.push_back({.kind = kind, .copies = std::move(copies[kind])});
  }

  FittedEnsemble fitted;
  std::vector<double> usual;
  size_t first = 0;
  for (const Relation relation : kRelations) {
    const size_t count = trials[relation].size();
    std::vector<double> weights = usual;
    if (count > 0) {
      HeldOut& held_out = fitted.held_out[relation] =
          tested_rows(std::span(folds).subspan(first, count), y);
      std::vector<Matrix<double>> predictions;
      predictions.reserve(tested.size());
      for (const auto& own : tested)
        predictions.push_back(side_by_side(std::span(own).subspan(first, count)));
      const Weighing own =
          choose_weights(predictions, held_out.y, space, recipe, Random(seed), pool);
      weights = own.weights;
      for (size_t a = 0; a < usual.size(); ++a)
        weights[a] = std::lerp(usual[a], weights[a], recipe.probe_trust);
      drop_light_weights(weights, recipe.min_weight);
      held_out.predictions = mix(predictions, weights);
      for (size_t a = 0; a < families.size() && usual.empty(); ++a)
        families[a].validation_crps = own.crps[a] / deviation_of(y);
    }
    if (usual.empty()) usual = weights;
    for (size_t a = 0; a < families.size(); ++a) families[a].weights[relation] = weights[a];
    first += count;
  }

  Index kept = 0;
  for (Family& family : families) {
    Copies& own = family.copies;
    own.resize(family.has_weight() ? ordinary : 0);
    if (own.empty()) continue;
    recipe.learner(family.kind)->finish(own, job.examples, pool);
    // Each kind goes on from the fold where the last one stopped, so that all rows are learned
    // from.
    std::rotate(own.begin(), own.begin() + kept % std::ssize(own), own.end());
    own.resize(std::clamp<Index>(std::lround(std::ranges::max(family.weights) / recipe.copy_weight),
                                 1, std::ssize(own)));
    kept += std::ssize(own);
  }
  fitted.ensemble = Ensemble(std::move(families));
  return fitted;
}

}  // namespace askance
