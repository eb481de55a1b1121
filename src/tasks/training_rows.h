#pragma once

#include "askance/training.h"
#include "table/scaling.h"
#include "tasks/fitted.h"
#include "tasks/options.h"
#include "train/checkpoint.h"
#include "train/row_store.h"

// What the models that learn by gradients do between a table and their first step.
namespace askance {

inline constexpr Index kScalingSample = 16'384;
inline constexpr Index kMaxBoundSamples = 100'000;

template <class T>
View<T> scaled_features(const FeatureMap& map, const Scaling<T>& scaling, In<double> cells,
                        Index own_first = -1) {
  const View<T> features = map.encode<T>(cells, own_first);
  scaling.apply(features, features);
  return features;
}

// Fits the scaling, and returns the scaled sample that it was fitted on.
template <class T>
Matrix<float> fit_scaling(Scaling<T>& scaling, ScalingKind kind, const FeatureMap& map,
                          const Table& table, Random random, ThreadPool& pool) {
  Matrix<float> sample = sample_features(map, table, kScalingSample, random, pool);
  scaling = Scaling<T>(kind, map, sample);
  Scaling<float>(kind, map, sample).apply(sample, sample);
  return sample;
}

// The same sample, under a scaling that is already fitted.
template <class T>
Matrix<float> scaled_sample(const Scaling<T>& scaling, const FeatureMap& map, const Table& table,
                            Random random, ThreadPool& pool) {
  Matrix<float> sample = sample_features(map, table, kScalingSample, random, pool);
  Matrix<T> values(sample.rows, sample.cols);
  for (Index f = 0; f < sample.rows; ++f) std::copy_n(sample[f], sample.cols, values[f]);
  scaling.apply(values, values);
  for (Index f = 0; f < sample.rows; ++f) std::copy_n(values[f], sample.cols, sample[f]);
  return sample;
}

// Each row is the scaled features, then the target if there is one, then `spare` zeros.
template <class T>
RowStore<T> store_rows(const FeatureMap& map, const Scaling<T>& scaling, const Table& table,
                       std::span<const float> target, Index spare, ThreadPool& pool) {
  RowStore<T> store(table.rows(), map.features() + (target.empty() ? 0 : 1) + spare);
  const MatchedTable matched(map.schema(), table, true);
  pool.for_ranges(table.rows(), kTileRows, [&](Index first, Index count) {
    const View<T> rows = store.values().row_range(first, count);
    transpose(rows.left(map.features()),
              scaled_features(map, scaling, matched.cells(first, count), first));
    for (Index i = 0; i < count && !target.empty(); ++i)
      rows[i][map.features()] = target[first + i];
  });
  return store;
}

// `hash_the_rest` stands for whatever else the fit depends on.
template <class Options, class T>
Checkpoint open_checkpoint(const Options& options, const RowStore<T>& rows,
                           const std::function<uint64_t()>& hash_the_rest) {
  validate(options.checkpoint);
  uint64_t hash = 0;
  if (!options.checkpoint.path.empty()) {
    hash = hash_bytes(rows.values().data, rows.rows() * rows.width() * sizeof(T),
                      validate(options) ^ hash_the_rest());
  }
  return {options.checkpoint.path, options.checkpoint.interval, hash};
}

// A model's numerical half, in either precision.
template <template <class> class Typed>
class EitherPrecision {
 public:
  template <class Action>
  void create(Precision precision, const Action& action) {
    if (precision == Precision::kFloat32) {
      action(typed_.template emplace<Typed<float>>());
    } else {
      action(typed_.template emplace<Typed<double>>());
    }
  }

  template <class Action>
  auto use(const Action& action) const {
    return std::visit(action, typed_);
  }

  Precision precision() const { return static_cast<Precision>(typed_.index()); }
  template <class T>
  const Typed<T>& get() const {
    return std::get<Typed<T>>(typed_);
  }

  // For `Fitted::serialize`.
  template <class Action>
  void open(const Node& node, const Action& action) {
    Precision stored = precision();
    node.choice("dtype", stored, {"float32", "float64"});
    node.loading() ? create(stored, action) : std::visit(action, typed_);
  }

 private:
  std::variant<Typed<float>, Typed<double>> typed_;
};

}  // namespace askance
