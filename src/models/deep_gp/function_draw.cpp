#include "models/deep_gp/function_draw.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

// Draws each row from the kernel's spectral density (Bochner's theorem). That is normal for the
// RBF kernel, Student's t with 2 nu degrees of freedom for a Matern kernel, and normal along one
// axis for the additive kernel.
void draw_frequencies(View<double> out, KernelFamily family, Random random) {
  fill_normal(out, random);
  if (family == KernelFamily::kRbf) return;
  const int freedom = family == KernelFamily::kMatern12   ? 1
                      : family == KernelFamily::kMatern32 ? 3
                                                          : 5;
  Random draws = random.fork(-1);
  for (Index i = 0; i < out.rows; ++i) {
    if (family == KernelFamily::kAdditive) {
      fill(out.row(i), 0);
      const Index axis = draws.below(out.cols);
      out[i][axis] = draws.normal();
      continue;
    }
    double chi_squared = 0;
    for (int k = 0; k < freedom; ++k) chi_squared += std::pow(draws.normal(), 2);
    rescale(out.row(i), std::sqrt(freedom / chi_squared));
  }
}

}  // namespace

template <class T>
FunctionDraw<T>::Gp::Gp(const Whitening<T>& whitening, View<double> values, Index waves,
                        Random random)
    : whitening(&whitening),
      frequencies(waves, whitening.kernel().features()),
      phases(1, waves),
      amplitudes(values.rows, waves),
      correction(values.rows, values.cols) {
  draw_frequencies(frequencies, whitening.kernel().family(), random.fork(0));
  fill_normal<double>(amplitudes, random.fork(1), std::sqrt(2 / static_cast<double>(waves)));
  Random turns = random.fork(2);
  for (double& phase : phases.span()) phase = 2 * std::numbers::pi * turns.uniform();
  const View<double> z = scratch<double>(frequencies.cols, whitening.size());
  transpose(z, widened<T>(whitening.kernel().scaled_points()));
  add_product(values, prior_at(z), lower_transposed(whitening.inverse_factor()), -1);
  Narrow<T>{correction, values}.run();
}

template <class T>
View<double> FunctionDraw<T>::Gp::prior_at(In<double> scaled) const {
  const View<double> out = scratch<double>(amplitudes.rows, scaled.cols);
  const View<double> waves = scratch<double>(frequencies.rows, scaled.cols);
  multiply<double>(waves, frequencies, scaled);
  AffineRows<double>{waves, waves, nullptr, phases[0]}.run();
  Apply<double>{waves, waves, Function::kCos}.run();
  multiply<double>(out, amplitudes, waves);
  return out;
}

template <class T>
View<T> FunctionDraw<T>::Gp::at(In<T> h) const {
  const auto trace = whitening->forward(h);
  const View<T> out = narrowed<T>(prior_at(widened<T>(trace.kernel.scaled)));
  add_product<T>(out, correction, trace.a);
  return out;
}

template <class T>
FunctionDraw<T>::FunctionDraw(const DeepGpStack<T>& stack, Random random, bool from_prior)
    : stack_(stack), random_(random.fork(0)) {
  const auto draw = [&](const auto& layer) {
    const ScratchScope scope;
    const Random draws = random.fork(1 + std::ssize(gps_));
    const View<double> values = layer.sample_values(draws.fork(0));
    if (from_prior) fill_normal(values, draws.fork(0));
    gps_.emplace_back(layer.whitening(), values, stack.recipe().fourier_features, draws.fork(1));
  };
  for (const auto& layer : stack.hidden()) {
    if (const auto* inner = std::get_if<InnerLayer<T>>(&layer)) draw(*inner);
  }
  draw(stack.last());
}

template <class T>
View<T> FunctionDraw<T>::evaluate(In<T> x, Index first) const {
  auto gp = gps_.begin();
  for (Index i = 0; i < std::ssize(stack_.hidden()); ++i) {
    if (const auto* inner = std::get_if<InnerLayer<T>>(&stack_.hidden()[i])) {
      x = inner->mix(x, (gp++)->at(x));
    } else {
      const View<T> w = scratch<T>(1, x.cols);
      FillNormal<T>{w, random_.fork(i), first}.run();
      x = LatentLayer<T>::append(x, w);
    }
  }
  const View<T> f = gp->at(x);
  rescale(f, static_cast<T>(std::sqrt(stack_.last().signal())));
  return f;
}

template class FunctionDraw<float>;
template class FunctionDraw<double>;

}  // namespace askance
