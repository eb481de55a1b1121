#include "tasks/training_controls.h"

#include "table/datasets.h"
#include "table/row_groups.h"
#include "validation/splits.h"

namespace askance {
namespace {

// Held-out rows are scored up to a hundred times, and more than these would add little.
constexpr Index kMaxHeldOut = 5000;
// Sums of weights, and their ratios, must stay within float.
constexpr double kMaxWeight = 1e15;

Dataset rows_that_count(const Dataset& data) {
  const Index rows = data.table.rows();
  for (const double weight : data.weights) require_between("sample_weight", weight, 0, kMaxWeight);
  std::vector<Index> kept;
  for (Index row = 0; row < rows; ++row) {
    if ((data.weights.empty() || data.weights[row] > 0) &&
        (data.target.empty() || !std::isnan(data.target[row]))) {
      kept.push_back(row);
    }
  }
  return std::ssize(kept) == rows ? data : select(data, kept);
}

Split hold_out(const Dataset& data, const ModelOptions& options, double share, ThreadPool& pool) {
  const Index rows = data.table.rows();
  require(rows >= 3, "early_stopping needs at least 3 rows, to hold one out, and there are ", rows);
  const Random random = Random(options.seed).fork(5);
  const FeatureMap map(data.table, options, {}, random.fork(0), pool);
  const std::vector<float> target(data.target.begin(), data.target.end());
  const Index wanted = std::clamp<Index>(std::llround(share * static_cast<double>(rows)), 1,
                                         std::min(kMaxHeldOut, rows - 2));
  return group_splits(group_keys(MatchedTable(map.schema(), data.table), target, data.groups, pool),
                      1, wanted, random.fork(1))[0];
}

double weighted_mean(std::span<const double> values, std::span<const double> weights) {
  double sum = 0;
  double total = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    sum += weight * values[i];
    total += weight;
  }
  return sum / total;
}

template <class Values>
uint64_t hash_values(const Values& values, uint64_t seed) {
  return hash_bytes(values.data(), values.size() * sizeof(values[0]), seed);
}

}  // namespace

FitRows::FitRows(const Dataset& given, const ModelOptions& options,
                 const TrainingControls& controls, ThreadPool& pool)
    : training(rows_that_count(given)),
      without_target(std::ranges::count_if(given.target, [](double y) { return std::isnan(y); })) {
  if (controls.validation) {
    about("the validation rows", [&] {
      const Dataset& held_out = *controls.validation;
      if (!given.target.empty()) check_dataset(held_out);
      validation = rows_that_count(given.target.empty() ? Dataset{held_out.table} : held_out);
      require(validation->table.rows() > 0, "none of them can be scored");
    });
  } else if (controls.early_stopping) {
    const Split split = hold_out(training, options, controls.validation_fraction, pool);
    validation = select(training, split.held_out);
    training = select(training, split.training);
  }
}

Monitor make_monitor(const TrainingControls& controls, const FitRows& rows, const FeatureMap& map,
                     RowTerms terms, ThreadPool& pool) {
  Monitor monitor{.patience = controls.early_stopping ? controls.n_iter_no_change : 0,
                  .report = controls.callback};
  if (!rows.validation) return monitor;
  const auto table = about("the validation rows", [&] {
    return std::make_shared<MatchedTable>(map.schema(), rows.validation->table);
  });
  pool.expect(static_cast<double>(kCurvePoints * table->rows()));
  monitor.validate = [table, terms = std::move(terms), &rows] {
    return weighted_mean(terms(*table), rows.validation->weights);
  };
  return monitor;
}

TrainingControls saved_part(const TrainingControls& controls) {
  return {.early_stopping = controls.early_stopping,
          .n_iter_no_change = controls.n_iter_no_change,
          .validation_fraction = controls.validation_fraction};
}

uint64_t fingerprint(const TrainingControls& controls, const FitRows& rows, const FeatureMap& map,
                     ThreadPool& pool) {
  uint64_t hash = hash_values(rows.training.weights, 0);
  if (controls.warm_start) hash = hash_values(controls.warm_start->to_bytes(), hash);
  if (!rows.validation) return hash;
  const MatchedTable table(map.schema(), rows.validation->table);
  std::vector<uint64_t> keys(table.rows());
  pool.for_ranges(table.rows(), kTileRows, [&](Index first, Index count) {
    hash_rows(&keys[first], table.cells(first, count));
  });
  return hash_values(rows.validation->target,
                     hash_values(rows.validation->weights, hash_values(keys, hash)));
}

void require_unchanged(bool unchanged, const char* setting) {
  require(unchanged, "warm_start goes on from the earlier model, so ", setting, " cannot change");
}

void require_same_columns(const ColumnOptions& now, const ColumnOptions& before) {
  require_unchanged(now.ignore == before.ignore, "ignore");
  require_unchanged(now.categorical == before.categorical, "categorical");
}

const Fitted& warm_start_of(const TrainingControls& controls, const std::string& kind) {
  const Model& model = controls.warm_start.value();
  require(model.kind() == kind, "warm_start: the model is a ", model.kind(), ", not a ", kind);
  struct Access : Model {
    using Model::fitted_;
  };
  return *(model.*&Access::fitted_);
}

}  // namespace askance
