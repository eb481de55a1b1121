#pragma once

#include "table/feature_map.h"

namespace askance {

// Compares a row with the normal rows most like it: a weighted mean of coarse inducing points.
// A column's blame has two parts. One is its distance from that mean, against the largest such
// distances among normal rows. The other is its distance from any value that the column ever had.
//
// The most blamed column is then set aside to find the typical row. If its value is ordinary by
// itself, it is also held fixed, to find the columns that it does not go with.
class Explainer {
 public:
  struct Result {
    View<float> blame;    // (used columns, n)
    View<float> typical;  // (features, n)
  };

  Explainer() = default;
  // `rows` are normal, (features, n), in random order.
  Explainer(In<float> rows, const FeatureMap& map, Random random, ThreadPool& pool);

  // In scratch memory.
  Result explain(In<float> rows, const Schema& schema) const;
  View<float> embed(In<float> rows) const;

  void serialize(const Node& node, const Schema& schema);

 private:
  enum Row : Index { kLow, kHigh, kGain, kShift, kInverseDeviation, kRows };

  View<float> standardise(In<float> rows, bool clip) const;
  View<float> distances(In<float> z) const;
  // Destroys `distances`.
  View<float> neighbourhood_mean(View<float> distances) const;
  View<float> misfit(In<float> z, In<float> mean, const Schema& schema) const;
  View<float> off_support(In<float> rows, const Schema& schema) const;

  Matrix<float> table_;   // (kRows, features)
  Matrix<float> points_;  // (features, P), standardised
  Matrix<float> counts_;
  Matrix<float> weights_;  // of each used column's squared misfit
  Matrix<float> voids_;    // (used columns, bins): bins to the nearest one that had a value
  Matrix<float> axes_;     // (2, features)
};

}  // namespace askance
