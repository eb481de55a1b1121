#include "nn/network.h"

#include "compute/arithmetic.h"
#include "compute/shared_product.h"

namespace askance {

template <class T>
Network<T>::Network(Parameters<T>& parameters, const std::string& name, NetworkShape shape)
    : p_(parameters), shape_(std::move(shape)) {
  Index inputs = shape_.inputs;
  for (size_t i = 0; i <= shape_.hidden.size(); ++i) {
    const bool last = i == shape_.hidden.size();
    const Index outputs = last ? shape_.outputs : shape_.hidden[i];
    const Learning learning = last ? shape_.output_learning : shape_.hidden_learning;
    const std::string prefix = name + std::to_string(i);
    layers_.push_back({parameters.add(prefix + ".weights", outputs, inputs, learning),
                       parameters.add(prefix + ".bias", 1, outputs, {.gain = learning.gain})});
    inputs = outputs;
  }
}

template <class T>
void Network<T>::initialise(Random random, double gain, double last_gain) const {
  for (Index i = 0; i < depth(); ++i) {
    const double variance =
        (i + 1 < depth() ? gain : last_gain) / static_cast<double>(weights(i).cols);
    fill_normal(weights(i), random.fork(i), std::sqrt(variance));
  }
}

template <class T>
typename Network<T>::Trace Network<T>::forward(In<T> x, std::optional<Random> random,
                                               ThreadPool* pool) const {
  Trace trace{scratch_records<Step>(layers_.size()), {}, pool};
  for (Index i = 0; i < depth(); ++i) {
    const View<T> out = scratch<T>(weights(i).rows, x.cols);
    share_product<T>({out, weights(i), x}, pool);
    trace.steps[i].input = x;
    if (i + 1 == depth()) {
      AffineRows<T>{out, out, nullptr, bias(i)[0]}.run();
    } else {
      const View<T> slopes = trace.steps[i].slopes = scratch_like(out);
      Activate<T>{out, slopes, bias(i)[0], shape_.activation}.run();
      if (random && shape_.dropout > 0)
        Dropout<T>{out, slopes, random->fork(i), static_cast<T>(shape_.dropout)}.run();
      if (adds_input(i)) add(out, x);
    }
    x = trace.output = out;
  }
  return trace;
}

template <class T>
View<T> Network<T>::backward(const Trace& trace, View<T> d_output, const Tensors<T>& gradient,
                             bool want_input) const {
  for (Index i = depth() - 1; i >= 0; --i) {
    const auto [input, slopes] = trace.steps[i];
    const View<T> d_input = adds_input(i) ? scratch_copy(d_output) : scratch_like(input);
    if (slopes) Hadamard<T>{d_output, d_output, slopes}.run();
    share_product<T>({gradient[layers_[i].weights], d_output, transposed(input), 1, true},
                     trace.pool);
    AddRowDots<T>{gradient[layers_[i].bias][0], d_output}.run();
    if (i == 0 && !want_input) return {};
    share_product<T>({d_input, transposed(weights(i)), d_output, 1, adds_input(i)}, trace.pool);
    d_output = d_input;
  }
  return d_output;
}

template class Network<float>;
template class Network<double>;

}  // namespace askance
