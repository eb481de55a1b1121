#pragma once

#include <optional>

#include "compute/network_rows.h"
#include "compute/thread_pool.h"
#include "train/parameters.h"

namespace askance {

struct NetworkShape {
  Index inputs = 0;
  std::vector<Index> hidden;
  Index outputs = 0;
  Activation activation = Activation::kRelu;
  bool residual = false;  // each hidden layer after the first adds its input
  double dropout = 0;
  Learning hidden_learning;
  Learning output_learning;
};

// Fully connected layers; the last is linear.
template <class T>
class Network {
 public:
  struct Step {
    In<T> input;
    View<T> slopes;
  };
  struct Trace {
    std::span<Step> steps;
    View<T> output;
    ThreadPool* pool = nullptr;
  };

  Network(Parameters<T>& parameters, const std::string& name, NetworkShape shape);

  Index depth() const { return std::ssize(layers_); }
  View<T> weights(Index layer) const { return p_[layers_[layer].weights]; }  // (outputs, inputs)
  View<T> bias(Index layer) const { return p_[layers_[layer].bias]; }

  // Normal weights of variance gain / inputs, with the last layer's own gain.
  void initialise(Random random, double gain, double last_gain) const;

  // Dropout applies only when `random` is given. A pool shares the large products of both passes.
  Trace forward(In<T> x, std::optional<Random> random = {}, ThreadPool* pool = nullptr) const;
  // Returns the adjoint of x, if that is wanted.
  View<T> backward(const Trace& trace, View<T> d_output, const Tensors<T>& gradient,
                   bool want_input = true) const;

 private:
  struct Layer {
    Slot weights, bias;
  };

  bool adds_input(Index layer) const { return shape_.residual && layer > 0 && layer + 1 < depth(); }

  const Parameters<T>& p_;
  NetworkShape shape_;
  std::vector<Layer> layers_;
};

}  // namespace askance
