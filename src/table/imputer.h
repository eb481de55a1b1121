#pragma once

#include "compute/matrix.h"
#include "compute/random.h"
#include "table/schema.h"

namespace askance {

// Fills a gap with its expectation given the row's other cells: a kernel-weighted mean of the
// donors (a sample of training rows), with distances over the cells that the row has. The kernel's
// width is chosen on held-out cells, so that unrelated columns fall back to the mean.
class Imputer {
 public:
  Imputer() = default;
  // `sample` is (features, rows) in random order, with NaN for gaps.
  Imputer(const Schema& schema, In<float> sample, Random random);

  template <class T>
  void impute(View<T> features) const;

  void serialize(const Node& node, Index features);

 private:
  void prepare();
  // (donors, n): minus half the squared distances, up to a constant for each column
  View<float> closeness(In<float> rows) const;
  View<float> expectations(In<float> closeness, float sharpness) const;

  Matrix<float> donors_;  // (features, donors), with no gaps
  Matrix<float>
      compared_;  // (2 features, donors): the clipped donors, then minus half their squares
  double sharpness_ = 0;
};

}  // namespace askance
