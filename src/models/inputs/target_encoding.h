#pragma once

#include <span>

#include "models/inputs/inputs.h"

namespace askance {

// Target encoding (Micci-Barreca, 2001), as a ridge regression of the target on a column's tokens.
// For a category that is each level's shrunken mean. For a text, the effects of its words add up.
class TargetEncoding {
 public:
  TargetEncoding() = default;
  // Learns from the given rows alone.
  TargetEncoding(const Examples& examples, const TokenColumn& column, std::span<const Index> rows);

  // The encoding of one row, whose tokens lie `stride` apart.
  float encode(Index encoding, const float* tokens, Index slots, Index stride) const;

  void serialize(const Node& node, const InputShape& shape, const TokenColumn& column);

 private:
  Matrix<float> effects_;  // (encodings, tokens)
};

}  // namespace askance
