#pragma once

#include "models/deep_gp/stack.h"
#include "models/prediction.h"

namespace askance {

// The noise that carries every row through a stack's hidden layers at prediction. Paths come in
// pairs that share their latent variables and mirror their GP noise, so the difference within a
// pair is the model's own uncertainty, and the differences between pairs are noise.
template <class T>
class Paths {
 public:
  Paths(const DeepGpStack<T>& stack, Index wanted, Random random);

  Index count() const { return noise_.cols; }
  // One component for each path.
  void predict(In<T> x, const Prediction& out) const;

 private:
  const DeepGpStack<T>& stack_;
  Matrix<T> noise_;
  std::vector<double> weights_;
};

}  // namespace askance
