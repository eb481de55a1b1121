#include "askance/cross_fitting.h"

#include <cmath>

#include "table/datasets.h"
#include "table/row_groups.h"
#include "tasks/fitted.h"
#include "validation/calibrator.h"
#include "validation/splits.h"

namespace askance {
namespace {

struct CrossFitRecipe {
  // Each model sees two thirds of the rows, for the price of two whole fits.
  Index folds = 3;
  // Errors that hide behind the first and the second round of errors are too rare to wait for.
  Index max_passes = 3;
  // Fewer leave a fold too small to fit and to calibrate.
  Index min_rows = 20;
  // A row is set aside if so high a score is expected less often than this in a clean table.
  double expected_far_rows = 0.1;
  // Where targets are exact, log-densities hardly vary, and rounding would pass for a tail.
  double min_decay = 0.5;
};
constexpr CrossFitRecipe kRecipe;

template <class T>
std::vector<T> gathered(std::span<const T> values, const std::vector<Index>& rows) {
  std::vector<T> out(rows.size());
  std::ranges::transform(rows, out.begin(), [&](Index row) { return values[row]; });
  return out;
}

template <class Test>
std::vector<Index> rows_where(Index rows, const Test& test) {
  std::vector<Index> found;
  for (Index row = 0; row < rows; ++row) {
    if (test(row)) found.push_back(row);
  }
  return found;
}

void require_one_each(const Table& rows, std::span<const double> target,
                      std::span<const Index> positions) {
  require(std::ssize(target) == rows.rows() && std::ssize(positions) == rows.rows(), "there are ",
          target.size(), " targets and ", positions.size(), " positions for ", rows.rows(),
          " rows");
}

}  // namespace

struct CrossFitRegressor::State {
  // Of each row's cells and target.
  std::vector<uint64_t> hashes(const Table& rows, std::span<const double> target) const {
    std::vector<uint64_t> out(rows.rows());
    ThreadPool pool(Runtime{.threads = 1});
    for_tiles(MatchedTable(schema, rows), pool,
              [&](In<double> cells, Index first) { hash_rows(&out[first], cells); });
    for (size_t row = 0; row < out.size(); ++row)
      out[row] = hash_bytes(&target[row], sizeof(double), out[row]);
    return out;
  }

  std::vector<Index> folds_of(const Table& rows, std::span<const double> target,
                              std::span<const Index> positions) const {
    require_one_each(rows, target, positions);
    const std::vector<uint64_t> contents = hashes(rows, target);
    std::vector<Index> out(rows.rows());
    for (size_t row = 0; row < out.size(); ++row) {
      const auto place = std::ranges::lower_bound(sampled, positions[row]);
      const auto copy = std::ranges::lower_bound(sampled_hashes, contents[row]);
      if (place != sampled.end() && *place == positions[row]) {
        out[row] = sampled_folds[place - sampled.begin()];
      } else if (copy != sampled_hashes.end() && *copy == contents[row]) {
        out[row] = hash_folds[copy - sampled_hashes.begin()];
      } else {
        out[row] = fold_of(contents[row], std::ssize(models));
      }
    }
    return out;
  }

  std::vector<double> scores(const Table& rows, std::span<const double> target,
                             const std::vector<Index>& folds, const Runtime& runtime) const {
    std::vector<double> out(rows.rows());
    for (Index fold = 0; fold < std::ssize(models); ++fold) {
      const std::vector<Index> held =
          rows_where(rows.rows(), [&](Index row) { return folds[row] == fold; });
      const Scored scored =
          models[fold].surprise(rows.select(held), gathered(target, held), runtime);
      for (size_t i = 0; i < held.size(); ++i) out[held[i]] = scored.scores[i];
    }
    return out;
  }

  bool is_far(double score) const {
    return tail.p_value(score) * static_cast<double>(tail.size()) < kRecipe.expected_far_rows;
  }

  void serialize(const Node& node) {
    schema.serialize(node.child("schema"));
    node.field("sampled", sampled);
    node.field("sampled_folds", sampled_folds);
    node.field("sampled_hashes", sampled_hashes);
    node.field("hash_folds", hash_folds);
    require(sampled.size() == sampled_folds.size() && sampled_hashes.size() == hash_folds.size() &&
                !models.empty(),
            "the cross-fit is damaged");
    tail.serialize(node.child("tail"));
    rest.serialize(node.child("rest"));
  }

  Schema schema;
  std::vector<Regressor> models;
  // The fold of each sampled row, by its position and, for its copies outside the sample, by its
  // hash.
  std::vector<Index> sampled;
  std::vector<Index> sampled_folds;
  std::vector<uint64_t> sampled_hashes;
  std::vector<Index> hash_folds;
  Calibrator tail;  // of all scores
  Calibrator rest;  // of those that are not far
};

CrossFitRegressor CrossFitRegressor::fit(const Dataset& data, std::span<const Index> positions,
                                         const RegressorOptions& options, const Runtime& runtime,
                                         const MemberDelegate& delegate) {
  check_dataset(data);
  const Table& rows = data.table;
  const std::span<const double> target = data.target;
  const Index count = rows.rows();
  require_one_each(rows, target, positions);
  require(count >= kRecipe.min_rows, "Checking '", options.target, "' against its own table needs ",
          kRecipe.min_rows, " rows with a value, and there are ", count, ".");
  require(std::ranges::is_sorted(positions) &&
              std::ranges::all_of(target, [](double y) { return std::isfinite(y); }),
          "cross-fitting needs ascending positions and finite targets");
  const auto state = std::make_shared<State>();
  ThreadPool pool(runtime);
  const std::vector<float> rounded(target.begin(), target.end());
  const Random random(options.seed);
  state->schema = Schema(rows, options, rounded, random.fork(0), pool);
  const std::vector<Split> splits =
      group_splits(group_keys(MatchedTable(state->schema, rows), rounded, data.groups, pool),
                   kRecipe.folds, (count + kRecipe.folds - 1) / kRecipe.folds, random.fork(1));

  state->sampled.assign(positions.begin(), positions.end());
  std::vector<Index>& folds = state->sampled_folds;
  folds.resize(count);
  for (Index fold = 0; fold < std::ssize(splits); ++fold) {
    for (const Index row : splits[fold].held_out) folds[row] = fold;
  }
  const std::vector<uint64_t> hashes = state->hashes(rows, target);
  std::vector<Index> order = rows_where(count, [](Index) { return true; });
  std::ranges::stable_sort(order, {}, [&](Index row) { return hashes[row]; });
  state->sampled_hashes = gathered<uint64_t>(hashes, order);
  state->hash_folds = gathered<Index>(folds, order);

  std::vector<bool> aside(count);
  std::vector<double> scores;
  for (Index pass = 0; pass < kRecipe.max_passes; ++pass) {
    state->models.clear();
    for (Index fold = 0; fold < std::ssize(splits); ++fold) {
      const std::vector<Index> training =
          rows_where(count, [&](Index row) { return folds[row] != fold && !aside[row]; });
      state->models.push_back(Regressor::fit(select(data, training), options, runtime, delegate));
    }
    scores = state->scores(rows, target, folds, runtime);
    state->tail = Calibrator::with_tail(scores, kRecipe.min_decay);
    const std::vector<Index> far =
        rows_where(count, [&](Index row) { return !aside[row] && state->is_far(scores[row]); });
    if (far.empty()) break;
    for (const Index row : far) aside[row] = true;
  }
  std::erase_if(scores, [&](double score) { return state->is_far(score); });
  state->rest = Calibrator(std::move(scores));
  return CrossFitRegressor(state);
}

const std::vector<Regressor>& CrossFitRegressor::models() const { return state_->models; }

std::vector<Index> CrossFitRegressor::folds(const Table& rows, std::span<const double> target,
                                            std::span<const Index> positions) const {
  return state_->folds_of(rows, target, positions);
}

Scored CrossFitRegressor::surprise(const Table& rows, std::span<const double> target,
                                   std::span<const Index> positions, const Runtime& runtime) const {
  Scored out{state_->scores(rows, target, folds(rows, target, positions), runtime), {}};
  for (const double score : out.scores)
    out.p_values.push_back((state_->is_far(score) ? state_->tail : state_->rest).p_value(score));
  return out;
}

std::vector<std::string> CrossFitRegressor::to_bytes() const {
  Archive archive;
  State(*state_).serialize(archive.writer());
  std::vector<std::string> pieces = {archive.to_bytes()};
  for (const Regressor& model : state_->models) pieces.push_back(model.to_bytes());
  return pieces;
}

CrossFitRegressor CrossFitRegressor::from_bytes(const std::vector<std::string>& pieces) {
  const auto state = std::make_shared<State>();
  for (size_t i = 1; i < pieces.size(); ++i)
    state->models.emplace_back(askance::from_bytes(pieces[i]));
  state->serialize(Archive::from_bytes(pieces.at(0)).reader());
  return CrossFitRegressor(state);
}

}  // namespace askance
