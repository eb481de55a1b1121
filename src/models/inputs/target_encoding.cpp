#include "models/inputs/target_encoding.h"

#include "store/archive.h"

namespace askance {
namespace {

// An effect is shrunk as if this many average rows had the token too.
constexpr double kPriorRows = 3;
// Of coordinate descent. One is exact where each row has one token.
constexpr Index kSweeps = 6;

}  // namespace

TargetEncoding::TargetEncoding(const Examples& examples, const TokenColumn& column,
                               std::span<const Index> rows)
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
      residuals[i] = shape.stand_in(values[rows[i]][shape.target()], e);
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
