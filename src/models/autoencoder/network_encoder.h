#pragma once

#include "compute/arithmetic.h"
#include "models/autoencoder/encoder.h"
#include "nn/network.h"

namespace askance {

// The standard VAE's encoder: a network that gives the mean and, through a softplus, the deviation.
template <class T>
class NetworkEncoder final : public Encoder<T> {
 public:
  using Pass = typename Encoder<T>::Pass;

  NetworkEncoder(Parameters<T>& parameters, Index features, const std::vector<Index>& hidden,
                 Index latents, double min_deviation)
      : network_(parameters, "encoder.", {features, hidden, 2 * latents}),
        min_deviation_(static_cast<T>(min_deviation)) {}

  void initialise(In<float> /*sample*/, Random random, ThreadPool& /*pool*/) override {
    network_.initialise(random, 2, 0.1);
  }

  Pass forward(In<T> x) const override {
    Trace& trace = scratch_records<Trace>(1)[0];
    trace.network = network_.forward(x);
    const Index latents = trace.network.output.rows / 2;
    const Posterior<T> q{trace.network.output.top(latents),
                         trace.network.output.row_range(latents, latents)};
    trace.slopes = scratch_like(q.mean);
    Activate<T>{q.deviation, trace.slopes, nullptr, Activation::kSoftplus}.run();
    add(q.deviation, scratch_filled<T>(1, x.cols, min_deviation_).repeated(latents));
    return {q, &trace};
  }

  void backward(const Pass& pass, Posterior<T> adjoint, const Tensors<T>& gradient) const override {
    const auto& trace = *static_cast<const Trace*>(pass.trace);
    const Index latents = adjoint.mean.rows;
    const View<T> d_output = scratch_like(trace.network.output);
    copy(d_output.top(latents), adjoint.mean);
    Hadamard<T>{d_output.row_range(latents, latents), adjoint.deviation, trace.slopes}.run();
    network_.backward(trace.network, d_output, gradient, false);
  }

  void mean_variance(In<T> x, double* out) const override {
    const View<double> deviation = widened<T>(forward(x).q.deviation);
    const View<double> mean = scratch<double>(1, x.cols);
    ColumnDots<double>{mean[0], deviation, deviation, 1 / static_cast<double>(deviation.rows)}
        .run();
    std::copy_n(mean[0], x.cols, out);
  }

  // A network has no summary of its training rows, so the prior stands in.
  void sample_aggregate(View<T> latents, Random random, Index first) const override {
    FillNormal<T>{latents, random, first}.run();
  }

 private:
  struct Trace {
    typename Network<T>::Trace network;
    View<T> slopes;
  };

  Network<T> network_;
  T min_deviation_;
};

}  // namespace askance
