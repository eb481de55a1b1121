#pragma once

#include "models/members/deep_kernel.h"

namespace askance {

// A trained deep-kernel GP, laid out to predict. Training wants a tile's rows in the vector lanes,
// which one row would leave nearly empty. Here the lanes are the units, so the weights are
// transposed, and a feature's embedding is interpolated between its values at the bins' edges.
class FrozenDeepKernel {
 public:
  // The GP must be prepared, and outlive this.
  explicit FrozenDeepKernel(const DeepKernelGp<float>& gp);

  // As DeepKernelGp::forward, but only the trace's head and its model variance are set.
  DeepKernelGp<float>::Trace forward(const Inputs<float>& in) const;

 private:
  // (n, the network's inputs), in scratch memory
  View<float> embed(const Inputs<float>& in) const;
  // (n, learned features), in scratch memory
  View<float> run_body(In<float> x) const;

  const DeepKernelGp<float>* gp_;
  Matrix<float> knots_;  // for each feature, the embedding at one edge after another
  std::vector<Matrix<float>> layers_;
  Matrix<float> inverse_lengths_;
  Matrix<float> points_;
  Matrix<float> point_norms_;
  Matrix<float> inverse_factor_;
  Matrix<float> values_;
};

}  // namespace askance
