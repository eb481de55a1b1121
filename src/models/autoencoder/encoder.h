#pragma once

#include "compute/random.h"
#include "compute/thread_pool.h"
#include "train/parameters.h"

namespace askance {

// q(z | x) for a tile: both are (latent dimensions, n).
template <class T>
struct Posterior {
  View<T> mean;
  View<T> deviation;
};

// What a GP-VAE and a standard VAE differ in.
template <class T>
class Encoder {
 public:
  struct Pass {
    Posterior<T> q;
    const void* trace;  // the encoder's own record, in scratch memory
  };

  virtual ~Encoder() = default;

  // `sample` is (features, rows), scaled and in random order.
  virtual void initialise(In<float> sample, Random random, ThreadPool& pool) = 0;
  [[nodiscard]] virtual bool prepare(ThreadPool& /*pool*/) { return true; }
  virtual Pass forward(In<T> x) const = 0;
  // Destroys `adjoint`.
  virtual void backward(const Pass& pass, Posterior<T> adjoint,
                        const Tensors<T>& gradient) const = 0;
  virtual void finish(ThreadPool& /*pool*/, const Tensors<T>& /*gradient*/) const {}

  // The mean of the latent variances (section 3.3).
  virtual void mean_variance(In<T> x, double* out) const = 0;
  // Draws from the aggregate posterior, (latent dimensions, n).
  virtual void sample_aggregate(View<T> latents, Random random, Index first) const = 0;
};

}  // namespace askance
