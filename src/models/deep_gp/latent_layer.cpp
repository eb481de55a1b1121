#include "models/deep_gp/latent_layer.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

// The adjoint of tile_columns, left in the first `cols` columns.
template <class T>
View<T> sum_copies(View<T> wide, Index cols) {
  for (Index first = cols; first < wide.cols; first += cols)
    add(wide.left(cols), wide.col_range(first, cols));
  return wide.left(cols);
}

}  // namespace

template <class T>
LatentLayer<T>::LatentLayer(Parameters<T>& parameters, const std::string& name, Index row_width,
                            const RecognitionShape& shape)
    : p_(parameters),
      min_deviation_(static_cast<T>(shape.min_deviation)),
      network_(parameters, name,
               {row_width, {shape.units, shape.units}, 2, Activation::kTanh, true}),
      skip_(parameters.add(name + "skip", 1, 1)) {}

template <class T>
void LatentLayer<T>::initialise(Random random, double deviation, double residual_weight) const {
  for (Index i = 0; i < network_.depth(); ++i) {
    const View<T> weights = network_.weights(i);
    fill_normal(weights, random.fork(i),
                std::sqrt(2 / static_cast<double>(weights.rows + weights.cols)));
  }
  if (residual_weight > 0) rescale(network_.weights(2), static_cast<T>(0.1));
  network_.bias(2)[0][1] = static_cast<T>(std::log(std::expm1(deviation)));
  p_[skip_][0][0] = static_cast<T>(residual_weight);
}

template <class T>
View<T> LatentLayer<T>::append(In<T> h, In<T> w) {
  const View<T> out = scratch<T>(h.rows + 1, w.cols);
  tile_columns(out.top(h.rows), h);
  copy(out.row(h.rows), w);
  return out;
}

template <class T>
typename LatentLayer<T>::Trace LatentLayer<T>::forward(In<T> h, In<T> row, In<T> noise,
                                                       LogRatio kind, T* log_ratio) const {
  const Trace trace{
      network_.forward(row), scratch<T>(2, noise.cols), scratch<T>(1, row.cols), row, noise,
      append(h, noise)};
  const View<T> out = trace.network.output;
  AffineRows<T>{out.row(0), row.row(row.rows - 1), p_[skip_][0], nullptr, true}.run();
  Activate<T>{out.row(1), trace.slopes, nullptr, Activation::kSoftplus}.run();
  AffineRows<T>{out.row(1), out.row(1), nullptr, &min_deviation_}.run();
  tile_columns(trace.moments, out);
  LatentDraw<T>{trace.output.row(h.rows), log_ratio, trace.moments.row(0),
                trace.moments.row(1),     noise,     kind}
      .run();
  return trace;
}

template <class T>
View<T> LatentLayer<T>::posterior(In<T> row) const {
  const View<T> zeros = scratch_zeros<T>(2, row.cols);
  return forward(row.top(0), row, zeros.row(0), LogRatio::kNone, zeros[1]).moments;
}

template <class T>
View<T> LatentLayer<T>::backward(const Trace& trace, View<T> d_output, Index input_cols,
                                 LogRatio kind, const T* d_log_ratio,
                                 const Tensors<T>& gradient) const {
  const Index inputs = d_output.rows - 1;
  const View<T> d_moments = scratch_zeros<T>(2, d_output.cols);
  LatentDrawAdjoint<T>{
      d_moments.row(0),     d_moments.row(1),     d_output.row(inputs), d_log_ratio,
      trace.moments.row(0), trace.moments.row(1), trace.noise,          kind}
      .run();
  const View<T> d_out = sum_copies(d_moments, trace.row.cols);
  AddRowDots<T>{gradient[skip_][0], d_out.row(0), trace.row.row(trace.row.rows - 1)}.run();
  Hadamard<T>{d_out.row(1), d_out.row(1), trace.slopes}.run();
  network_.backward(trace.network, d_out, gradient, false);
  return sum_copies(d_output.top(inputs), input_cols);
}

template class LatentLayer<float>;
template class LatentLayer<double>;

}  // namespace askance
