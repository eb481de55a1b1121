#include "models/inputs/fold.h"

#include "models/inputs/target_encoding.h"

namespace askance {
namespace {

constexpr Index kEncodingFolds = 5;
// With this many draws for each row, resampling adds little noise.
constexpr Index kDrawsARow = 4;

void encode_rows(const RowStore<float>& store, const InputShape& shape, const TokenColumn& column,
                 const TargetEncoding& encoding, std::span<const Index> rows) {
  for (const Index row : rows) {
    float* values = store.values()[row];
    for (Index e = 0; e < shape.encodings(); ++e) {
      values[column.first_encoding + e] =
          encoding.encode(e, values + shape.weight() + 1 + column.first_slot, column.slots, 1);
    }
  }
}

void encode_column(const RowStore<float>& store, const Examples& examples, In<float> targets,
                   const TokenColumn& column, const std::vector<Index>& training,
                   const std::vector<Index>& others, Random random) {
  const InputShape& shape = examples.shape;
  for (Index k = 0; k < kEncodingFolds; ++k) {
    Split inner;
    for (const Index row : training) {
      const bool held_out = fold_of(examples.keys[row], kEncodingFolds, random) == k;
      (held_out ? inner.held_out : inner.training).push_back(row);
    }
    encode_rows(store, shape, column, {examples, targets, column, inner.training}, inner.held_out);
  }
  encode_rows(store, shape, column, {examples, targets, column, training}, others);
}

void hide_new_levels(const RowStore<float>& store, const InputShape& shape,
                     const TokenColumn& column, const std::vector<Index>& training,
                     const std::vector<Index>& others) {
  // One stored row is a tile of one column.
  const auto inputs_of = [&](Index row) {
    return shape.inputs_of(View<float>{store.values()[row], store.width(), 1, 1});
  };
  const auto level_of = [&](Index row) {
    const auto level = static_cast<Index>(*inputs_of(row).tokens[column.first_slot]);
    return level >= 0 && level < column.size ? level : column.size;
  };
  std::vector<bool> seen(column.size + 1);
  seen.back() = true;  // a missing cell stays as it is
  for (const Index row : training) seen[level_of(row)] = true;
  for (const Index row : others) {
    if (!seen[level_of(row)]) shape.hide_level(inputs_of(row), column, 0);
  }
}

std::vector<Index> in_proportion(const Fold<float>& fold, const std::vector<Index>& rows,
                                 Index draws_a_row, Random random) {
  std::vector<double> weights(rows.size());
  std::ranges::transform(rows, weights.begin(),
                         [&](Index row) { return fold.rows->values()[row][fold.shape.weight()]; });
  return resample(rows, weights, draws_a_row * std::ssize(rows), random);
}

}  // namespace

Fold<float> make_fold(const Examples& examples, const Trial& trial, Random random) {
  const InputShape& shape = examples.shape;
  Fold<float> fold{shape, &examples.rows, nullptr, trial.split.training};
  if (!shape.columns.empty() || (!shape.positions.empty() && !trial.tested.empty())) {
    fold.own_rows = std::make_shared<RowStore<float>>(examples.rows);
    fold.rows = fold.own_rows.get();
    std::vector<Index> others = trial.split.held_out;
    others.insert(others.end(), trial.tested.begin(), trial.tested.end());
    const Matrix<float> targets = encoded_targets(examples, fold.training);
    for (const TokenColumn& column : shape.columns) {
      encode_column(*fold.rows, examples, targets, column, fold.training, others, random.fork(0));
      if (column.width > 0) hide_new_levels(*fold.rows, shape, column, fold.training, others);
    }
    const View<float> values = fold.rows->values();
    for (const Index f : shape.positions) {
      float latest = -INFINITY;
      for (const Index row : fold.training) latest = std::max(latest, values[row][f]);
      for (const Index row : trial.tested) values[row][f] = std::min(values[row][f], latest);
    }
  }
  fold.validation = in_proportion(fold, trial.split.held_out, 1, random.fork(1));
  fold.tested =
      trial.tested.empty() ? fold.validation : in_proportion(fold, trial.tested, 1, random.fork(2));
  return fold;
}

Fold<float> resampled(Fold<float> fold, Random random) {
  fold.training = in_proportion(fold, fold.training, kDrawsARow, random);
  return fold;
}

}  // namespace askance
