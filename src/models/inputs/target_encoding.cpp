#include "models/inputs/target_encoding.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "store/archive.h"
#include "trees/boosting.h"

namespace askance {
namespace {

// An effect is shrunk as if this many average rows had the token too.
constexpr double kPriorRows = 3;
// Of coordinate descent. One is exact where each row has one token.
constexpr Index kSweeps = 6;
// Too few and too small to memorise rows.
constexpr BoostingRecipe kResidualTrees{
    .rate = 0.25F, .max_trees = 40, .max_depth = 4, .ridge = 10, .oblivious = true};
constexpr Index kResidualRows = 8192;
constexpr Index kTile = 384;

void subtract_trees(View<float> targets, const Examples& examples, std::span<const Index> rows) {
  const ScratchScope scope;
  const InputShape& shape = examples.shape;
  std::vector<Index> picks = Random().choose(kResidualRows, std::ssize(rows));
  for (Index& pick : picks) pick = rows[pick];
  const View<float> sample = examples.rows.gather(picks);
  std::iota(picks.begin(), picks.end(), 0);
  ThreadPool pool(Runtime{.threads = 1});
  const Booster trees(
      {sample.top(shape.features), sample.span(shape.target()), sample.span(shape.weight())}, picks,
      {}, kResidualTrees, Random(), pool);
  pool.for_ranges(targets.cols, kTile, [&](Index first, Index count) {
    const View<float> features = scratch<float>(shape.features, count);
    const View<float> explained = scratch<float>(1, count);
    transpose<float>(features, examples.rows.values().row_range(first, count).left(shape.features));
    trees.predict(explained, features);
    add(targets.col_range(first, count), explained, -1);
  });
}

}  // namespace

Matrix<float> encoded_targets(const Examples& examples, std::span<const Index> rows) {
  const InputShape& shape = examples.shape;
  if (shape.columns.empty()) return {};
  Matrix<float> out(shape.encodings(), examples.rows.rows());
  for (Index row = 0; row < out.cols; ++row) {
    const float target = examples.rows.values()[row][shape.target()];
    for (Index e = 0; e < out.rows; ++e)
      out[e][row] = shape.classes == 0 ? target : target == static_cast<float>(e) ? 1 : 0;
  }
  if (shape.classes == 0) subtract_trees(out.row(1), examples, rows);
  return out;
}

TargetEncoding::TargetEncoding(const Examples& examples, In<float> targets,
                               const TokenColumn& column, std::span<const Index> rows)
    : effects_(examples.shape.encodings(), column.size) {
  const InputShape& shape = examples.shape;
  const View<float> values = examples.rows.values();
  std::vector<std::vector<Index>> holders(column.size);  // positions in `rows`
  std::vector<double> weights(rows.size());
  for (Index i = 0; i < std::ssize(rows); ++i) {
    weights[i] = values[rows[i]][shape.weight()];
    const float* tokens = values[rows[i]] + shape.weight() + 1 + column.first_slot;
    for (const float token : std::span(tokens, column.slots)) {
      if (token >= 0 && token < static_cast<float>(column.size))
        holders[static_cast<size_t>(token)].push_back(i);
    }
  }
  std::vector<double> residuals(rows.size());
  for (Index e = 0; e < effects_.rows; ++e) {
    double total = 0;
    double sum = 0;
    for (Index i = 0; i < std::ssize(rows); ++i) {
      residuals[i] = targets[e][rows[i]];
      total += weights[i];
      sum += weights[i] * residuals[i];
    }
    for (double& residual : residuals) residual -= sum / total;
    for (Index sweep = 0; sweep < (column.slots > 1 ? kSweeps : 1); ++sweep) {
      for (Index token = 0; token < column.size; ++token) {
        double pull = -kPriorRows * effects_[e][token];
        double mass = kPriorRows;
        for (const Index i : holders[token]) {
          pull += weights[i] * residuals[i];
          mass += weights[i];
        }
        effects_[e][token] += static_cast<float>(pull / mass);
        for (const Index i : holders[token]) residuals[i] -= pull / mass;
      }
    }
  }
}

float TargetEncoding::encode(Index encoding, const float* tokens, Index slots, Index stride) const {
  float sum = 0;
  for (Index slot = 0; slot < slots; ++slot) {
    const float token = tokens[slot * stride];
    if (token >= 0 && token < static_cast<float>(effects_.cols))
      sum += effects_[encoding][static_cast<Index>(token)];
  }
  return sum;
}

void TargetEncoding::serialize(const Node& node, const InputShape& shape,
                               const TokenColumn& column) {
  node.tensor("effects", effects_, shape.encodings(), column.size);
}

}  // namespace askance
