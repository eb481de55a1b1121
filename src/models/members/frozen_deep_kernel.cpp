#include "models/members/frozen_deep_kernel.h"

#include "compute/arithmetic.h"
#include "compute/product.h"

namespace askance {
namespace {

Matrix<float> turned(In<float> matrix) {
  Matrix<float> out(matrix.cols, matrix.rows);
  transpose<float>(out, matrix);
  return out;
}

}  // namespace

FrozenDeepKernel::FrozenDeepKernel(const DeepKernelGp<float>& gp) : gp_(&gp) {
  const ScratchScope scope;
  const Bins<float>& bins = gp.layout_.bins;
  const Index width = gp.architecture().bin_width;
  // A feature without bins still reads two knots.
  knots_ = Matrix<float>(gp.embedded(), (bins.most() + 2) * width);
  for (Index j = 0; j < gp.embedded(); ++j) {
    const ScratchScope feature_scope;
    const Index edges = bins.count(j) + 1;
    const View<float> shares = bins.shares(scratch<float>(bins.most(), edges), j, bins.edges(j));
    multiply<float>({knots_[j], edges, width, width}, transposed(shares),
                    transposed(gp.embedding(gp.parameters_[gp.embeddings_], j)));
  }
  for (Index i = 0; i < gp.body_.depth(); ++i) layers_.push_back(turned(gp.body_.weights(i)));
  const View<float> gains = gp.gains_by_row();
  AffineRows<float>{layers_[0].top(gains.cols), layers_[0].top(gains.cols), gains[0]}.run();

  const Kernel<float>& kernel = gp.gp_.kernel();
  inverse_lengths_ = turned(kernel.scale(scratch_filled<float>(kernel.features(), 1, 1)));
  points_ = turned(kernel.scaled_points());
  point_norms_ = Matrix<float>(squared_norms<float>(kernel.scaled_points()));
  inverse_factor_ = turned(narrowed<float>(gp.gp_.inverse_factor()));
  values_ = turned(gp.parameters_[gp.values_]);
}

View<float> FrozenDeepKernel::embed(const Inputs<float>& in) const {
  const DeepKernelLayout<float>& layout = gp_->layout_;
  const Index inputs = gp_->inputs();
  const Index width = gp_->architecture().bin_width;
  const View<float> x = scratch<float>(in.cols(), layers_[0].rows);
  for (Index j = 0; j < inputs; ++j) {
    const float* edges = layout.bins.edges(j);
    const Index count = layout.bins.count(j);
    for (Index i = 0; i < x.rows; ++i) {
      const float u = x[i][j] = in.features[layout.inputs[j]][i];
      if (width == 0) continue;
      int bin = 0;
      for (Index b = 1; b < count; ++b) bin += u >= edges[b] ? 1 : 0;
      const float share =
          count > 0 ? std::clamp((u - edges[bin]) / layout.bins.width(j, bin), 0.F, 1.F) : 0;
      const float* knot = knots_[j] + bin * width;
      float* out = x[i] + inputs + j * width;
      for (Index w = 0; w < width; ++w) out[w] = knot[w] + share * (knot[width + w] - knot[w]);
    }
  }
  const View<float> tokens = scratch<float>(gp_->tokens_.outputs(), x.rows);
  gp_->tokens_.forward(tokens, in.tokens);
  transpose(x.col_range(x.cols - tokens.rows, tokens.rows), tokens);
  return x;
}

View<float> FrozenDeepKernel::run_body(In<float> x) const {
  for (Index i = 0;; ++i) {
    const View<float> out = scratch_copy(gp_->body_.bias(i).repeated(x.rows));
    add_product<float>(out, x, layers_[i]);
    if (i + 1 == std::ssize(layers_)) return out;
    const View<float> unused_slopes = scratch<float>(1, out.cols).repeated(out.rows);
    Activate<float>{out, unused_slopes, nullptr, Activation::kSilu}.run();
    if (i > 0) add(out, x);
    x = out;
  }
}

DeepKernelGp<float>::Trace FrozenDeepKernel::forward(const Inputs<float>& in) const {
  const Index n = in.cols();
  const View<float> x = embed(in);
  const View<float> h = run_body(x);
  const View<float> both = scratch<float>(n, points_.rows);
  copy(both.left(h.cols), h);
  copy(both.col_range(h.cols, gp_->inputs()), x.left(gp_->inputs()));
  Hadamard<float>{both, both, inverse_lengths_.repeated(n)}.run();
  const View<float> k = scratch<float>(n, points_.cols);
  covariance<float>(KernelFamily::kRbf, {k, k}, both, squared_norms<float>(both)[0], points_,
                    point_norms_[0]);
  const View<float> a = scratch_like(k);
  multiply<float>(a, k, inverse_factor_);
  const View<float> by_row = scratch<float>(n, values_.cols);
  const View<float> outputs = scratch<float>(values_.cols, n);
  multiply<float>(by_row, a, values_);
  transpose(outputs, by_row);
  DeepKernelGp<float>::Trace trace{.explained = squared_norms<float>(a)};
  gp_->read_out(trace, outputs);
  return trace;
}

}  // namespace askance
