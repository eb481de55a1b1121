#pragma once

#include "compute/latent_rows.h"
#include "models/deep_gp/architecture.h"
#include "nn/network.h"

namespace askance {

// Appends a latent variable w to each sample. In training it is drawn from q(w), whose mean and
// deviation a network reads off the training row (x, y, residual); otherwise from the prior.
template <class T>
class LatentLayer {
 public:
  struct Trace {
    typename Network<T>::Trace network;
    View<T> moments;  // the mean and the deviation, for every sample
    View<T> slopes;
    In<T> row, noise;
    View<T> output;
  };

  LatentLayer(Parameters<T>& parameters, const std::string& name, Index row_width,
              const RecognitionShape& shape);

  // `residual_weight` is that of the first stage's residual in the mean of q(w), or zero.
  void initialise(Random random, double deviation, double residual_weight) const;

  // `h` has a column for each row or for each sample, and `w` one for each sample.
  static View<T> append(In<T> h, In<T> w);

  // The mean and the deviation of q(w), (2, rows), in scratch memory.
  View<T> posterior(In<T> row) const;

  Trace forward(In<T> h, In<T> row, In<T> noise, LogRatio kind, T* log_ratio) const;
  // Returns the adjoint of h, which had `input_cols` columns.
  View<T> backward(const Trace& trace, View<T> d_output, Index input_cols, LogRatio kind,
                   const T* d_log_ratio, const Tensors<T>& gradient) const;

 private:
  const Parameters<T>& p_;
  T min_deviation_;
  Network<T> network_;
  Slot skip_;
};

}  // namespace askance
