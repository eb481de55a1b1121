#pragma once

#include "models/deep_gp/stack.h"

namespace askance {

// One function from a prepared stack: the same at every row, except that each row has its own w.
// A GP is drawn from its prior by random Fourier features g, and then moved to agree with a draw v
// of its whitened inducing values (Matheron's rule):
//   f(h) = g(h) + a(h) . (v - L^-1 g(Z)).
template <class T>
class FunctionDraw {
 public:
  // With `from_prior`, v ignores what the stack has learned about it.
  FunctionDraw(const DeepGpStack<T>& stack, Random random, bool from_prior);

  // f at the columns of x, which are rows `first` onward, as one row in scratch memory
  View<T> evaluate(In<T> x, Index first) const;

 private:
  struct Gp {
    Gp(const Whitening<T>& whitening, View<double> values, Index waves, Random random);
    View<double> prior_at(In<double> scaled) const;
    View<T> at(In<T> h) const;

    const Whitening<T>* whitening;
    Matrix<double> frequencies, phases, amplitudes;
    Matrix<T> correction;
  };

  const DeepGpStack<T>& stack_;
  Random random_;
  std::vector<Gp> gps_;
};

}  // namespace askance
