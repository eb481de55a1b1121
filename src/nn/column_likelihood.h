#pragma once

#include "table/scaling.h"

namespace askance {

struct LikelihoodShape {
  bool all_bernoulli = false;  // numbers are shares between 0 and 1, such as pixels
  double variance_floor = 0;
  Index max_classes = 0;
};

// p(row | a decoder's outputs): Gaussian for numbers and times, Bernoulli for booleans, and a
// softmax for categories. A missing cell is integrated out. Outputs and observations are grouped by
// family, so that each family is one operation.
template <class T>
class ColumnLikelihood {
 public:
  ColumnLikelihood(const Schema& schema, const Scaling<T>& scaling, const LikelihoodShape& shape);

  Index outputs() const { return outputs_; }
  // Whether the observations of the training rows are just their features.
  bool observes_features() const;

  // (used columns, n), in scratch memory
  View<T> observe(In<double> cells, In<T> features) const;
  // Adds to `log_density`, and replaces `outputs` with its derivatives.
  void evaluate(View<T> outputs, In<T> observations, T* log_density) const;
  // What a row's log-density gains when it is taken in the columns' own units.
  double log_jacobian(In<double> cells, Index row) const;
  // Writes each row's expected cells, or its likeliest level, as a row of all the table's columns.
  void expected_cells(In<T> outputs, double* rows) const;

 private:
  Index classes(Index u) const;

  const Schema& schema_;
  const Scaling<T>& scaling_;
  LikelihoodShape shape_;
  std::vector<Index> gaussian_, bernoulli_, categorical_;  // used columns
  std::vector<double> log_slopes_;                         // of the Gaussian ones
  Index outputs_ = 0;
};

}  // namespace askance
