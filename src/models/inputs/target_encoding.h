#pragma once

#include <span>

#include "models/inputs/inputs.h"

namespace askance {

// What each encoding averages, (encodings, all examples), as learned from the given rows alone.
//
// A level with few rows says more through their residuals, as a random effect does: its plain mean
// is mostly what their other cells explain. A few small trees on those cells give the residuals.
Matrix<float> encoded_targets(const Examples& examples, std::span<const Index> rows);

// Target encoding (Micci-Barreca, 2001), as a ridge regression of the target on a column's tokens.
// For a category that is each level's shrunken mean. For a text, the effects of its words add up.
class TargetEncoding {
 public:
  TargetEncoding() = default;
  // Learns from the given rows alone. `targets` come from `encoded_targets`.
  TargetEncoding(const Examples& examples, In<float> targets, const TokenColumn& column,
                 std::span<const Index> rows);

  // The encoding of one row, whose tokens lie `stride` apart.
  float encode(Index encoding, const float* tokens, Index slots, Index stride) const;

  void serialize(const Node& node, const InputShape& shape, const TokenColumn& column);

 private:
  Matrix<float> effects_;  // (encodings, tokens)
};

}  // namespace askance
