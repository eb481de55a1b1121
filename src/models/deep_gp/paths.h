#pragma once

#include "models/deep_gp/stack.h"
#include "models/prediction.h"

namespace askance {

struct PathSettings {
  static PathSettings of(Index count, uint64_t seed);
  void serialize(const Node& node);

  Index count = 0;
  // Latent variables are stratified under a normal of this deviation, and importance-weighted back.
  double widening = 1;
  uint64_t seed = 0;
};

// The noise that carries every row through a stack's hidden layers at prediction. Paths come in
// pairs that share their latent variables and mirror their GP noise, so the difference within a
// pair is the model's own uncertainty, and the differences between pairs are noise.
template <class T>
class Paths {
 public:
  Paths(const DeepGpStack<T>& stack, const PathSettings& settings);

  const PathSettings& settings() const { return settings_; }
  Index count() const { return noise_.cols; }
  // One component for each path.
  void predict(In<T> x, const Prediction& out) const;

 private:
  const DeepGpStack<T>& stack_;
  PathSettings settings_;
  Matrix<T> noise_;
  std::vector<double> weights_;
};

}  // namespace askance
