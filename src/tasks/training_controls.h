#pragma once

#include "tasks/fitted.h"
#include "train/trainer.h"

// What `TrainingControls` asks of a fit, for the deep GP and the autoencoders alike.
namespace askance {

// The rows that count in a fit: all have a positive weight and, if there are targets, a target.
struct FitRows {
  FitRows(const Dataset& given, const ModelOptions& options, const TrainingControls& controls,
          ThreadPool& pool);

  Dataset training;
  std::optional<Dataset> validation;
  Index without_target = 0;
};

// Runs `work`, and puts the name of the setting that it is about before its complaint.
template <class Work>
auto about(const char* setting, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(sentence(setting, ": ", error.what()));
  }
}

// Of a validation row's bound. The draws are the same at each stretch, so their error cancels.
inline constexpr Index kValidationDraws = 2;

// Gives each row of a table its term of the bound, on the scale of the objective.
using RowTerms = std::function<std::vector<double>(const MatchedTable&)>;

// `rows` and `map` must outlive it.
Monitor make_monitor(const TrainingControls& controls, const FitRows& rows, const FeatureMap& map,
                     RowTerms terms, ThreadPool& pool);

// Without what belongs to one fit, so that a model holds on to no rows and no earlier model.
TrainingControls saved_part(const TrainingControls& controls);

// Stands in a checkpoint for the weights, the validation rows and the warm start.
uint64_t fingerprint(const TrainingControls& controls, const FitRows& rows, const FeatureMap& map,
                     ThreadPool& pool);

// The model that a fit of this kind goes on from.
const Fitted& warm_start_of(const TrainingControls& controls, const std::string& kind);
// A warm start takes over parameters, so what shapes them must not change.
void require_unchanged(bool unchanged, const char* setting);
void require_same_columns(const ColumnOptions& now, const ColumnOptions& before);

}  // namespace askance
