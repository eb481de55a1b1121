#pragma once

#include "table/feature_map.h"

namespace askance {

// Which features stand for which column.
struct FeatureLayout {
  Index columns() const { return std::ssize(is_category); }
  Index width(Index column) const { return first[column + 1] - first[column]; }

  std::vector<Index> first;  // of each column, and then the number of features
  std::vector<bool> is_category;
  std::vector<FeatureInfo> info;
};

// Compares a row with the normal rows most like it: a weighted mean of coarse inducing points.
// A column's attribution has two parts. One is its distance from that mean, against the largest
// such distances among normal rows. The other is its distance from any value that the column ever
// had.
//
// The column with the most is then set aside to find the typical row. If its value is ordinary by
// itself, it is also held fixed, to find the columns that it does not go with.
class Explainer {
 public:
  struct Result {
    View<float> attribution;  // (used columns, n)
    View<float> typical;      // (features, n)
  };

  Explainer() = default;
  // `rows` are normal, (features, n), in random order.
  Explainer(In<float> rows, const FeatureLayout& layout, Random random, ThreadPool& pool);

  // In scratch memory.
  Result explain(In<float> rows, const FeatureLayout& layout) const;
  View<float> embed(In<float> rows) const;
  Index stored_rows() const { return std::ranges::count(counts_.span(), 1.F); }

  void serialize(const Node& node, const FeatureLayout& layout);

 private:
  enum Row : Index { kLow, kHigh, kGain, kShift, kInverseDeviation, kRows };

  View<float> standardise(In<float> rows, bool clip) const;
  View<float> distances(In<float> z) const;
  // Destroys `distances`.
  View<float> neighbourhood_mean(View<float> distances) const;
  View<float> misfit(In<float> z, In<float> mean, const FeatureLayout& layout) const;
  View<float> off_support(In<float> rows, const FeatureLayout& layout) const;

  Matrix<float> table_;   // (kRows, features)
  Matrix<float> points_;  // (features, P), standardised
  Matrix<float> counts_;
  Matrix<float> weights_;  // of each used column's squared misfit
  Matrix<float>
      support_distances_;  // (used columns, bins): bins to the nearest one that had a value
  Matrix<float> axes_;     // (2, features)
  // A value that the column never came near counts for more than an equal misfit.
  double support_weight_ = 4;
  // Holding the culprit fixed is weighing its distance this many times over.
  double held_weight_ = 30;
  // The columns that it does not go with get nearly, but not quite, its own attribution.
  double partner_share_ = 0.9;
};

}  // namespace askance
