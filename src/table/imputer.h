#pragma once

#include <vector>

#include "compute/matrix.h"
#include "compute/random.h"

namespace askance {

class Node;

// Replaces a missing value with its expectation given the row's other cells: a kernel-weighted mean
// of the donors, with distances over the cells that the row has. The kernel's width is chosen on
// held-out cells, so that unrelated columns fall back to the mean.
//
// A donor is the mean of a few similar training rows (microaggregation; Domingo-Ferrer and
// Mateo-Sanz, 2002), with wild cells clipped. So it neither reveals a row nor passes on its errors.
class Imputer {
 public:
  // A fit uses no more rows than this.
  static constexpr Index kMaxRows = 1408;

  Imputer() = default;
  // `sample` is (features, rows) in random order, with NaN for a missing value. Column u has the
  // features from `first_features[u]` up to the next.
  Imputer(std::span<const Index> first_features, In<float> sample, Random random);

  template <class T>
  void impute(View<T> features) const;
  // The donors that are single training rows, as those of format version 1 are.
  Index stored_rows() const { return rows_a_donor_ == 1 ? donors_.cols : 0; }

  void serialize(const Node& node, Index features);

 private:
  float clipped(float x) const {
    return std::clamp(x, -static_cast<float>(clip_), static_cast<float>(clip_));
  }
  void aggregate(In<float> rows);
  void prepare();
  // (donors, n): minus half the squared distances, up to a constant for each column
  View<float> closeness(In<float> rows) const;
  View<float> expectations(In<float> closeness, float sharpness) const;

  Matrix<float> donors_;  // (features, donors), with none missing
  // (2 features, donors): the clipped donors, then minus half their squares
  Matrix<float> compared_;
  Index rows_a_donor_ = 0;
  double clip_ = 0;
  double sharpness_ = 0;
};

}  // namespace askance
