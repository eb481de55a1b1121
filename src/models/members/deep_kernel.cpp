#include "models/members/deep_kernel.h"

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kSample = 8192;
constexpr double kTrainingDensityWeight = 0.1;
constexpr double kTokenDeviation = 0.1;  // small, so that levels start nearly alike
constexpr double kStartingSigma = 0.03;
constexpr double kFirstLayerDeviation = 0.5;
constexpr double kInputLength = 2;  // in total deviations of u

template <class T>
View<T> pick_rows(In<T> all, const std::vector<Index>& rows) {
  const View<T> out = scratch<T>(std::ssize(rows), all.cols);
  for (Index j = 0; j < out.rows; ++j) copy(out.row(j), all.row(rows[j]));
  return out;
}

}  // namespace

template <class T>
DeepKernelLayout<T>::DeepKernelLayout(const DeepKernelRecipe& recipe, const Fold<T>& fold,
                                      std::span<const double> gains, std::span<const double> spikes)
    : recipe(recipe), tokens(fold.shape.columns) {
  const ScratchScope scope;
  for (Index f = 0; f < fold.features(); ++f) {
    if (gains[f] > 0) inputs.push_back(f);
  }
  const View<T> sample = fold.sample(kSample);
  bins = Bins<T>(pick_rows<T>(sample, inputs), recipe.architecture.bin_width > 0 ? recipe.bins : 1);
  head = MixtureHead<T>(sample.span(fold.shape.target()), spikes, recipe.gaussians);
}

void DeepKernelArchitecture::serialize(const Node& node) {
  node.bounded("layers", layers, 1, limits::kLayers);
  node.bounded("units", units, 1, limits::kWidth);
  node.bounded("bin_width", bin_width, 0, limits::kWidth);
  node.bounded("token_width", token_width, 0, limits::kWidth);
  node.bounded("learned_features", learned_features, 1, limits::kWidth);
  node.bounded("inducing_points", inducing_points, 1, limits::kInducingPoints);
  node.bounded("jitter", jitter, 0, 1);
}

template <class T>
void DeepKernelLayout<T>::serialize(const Node& node, const InputShape& shape) {
  const Index features = shape.features;
  recipe.architecture.serialize(node);
  if (node.loading()) tokens = shape.columns;
  node.field("inputs", inputs);
  require_between("the number of a member's inputs", std::ssize(inputs), 1, features);
  for (const Index input : inputs) require_between("a member's input", input, 0, features - 1);
  bins.serialize(node.child("bins"), std::ssize(inputs));
  head.serialize(node);
}

template <class T>
DeepKernelGp<T>::DeepKernelGp(DeepKernelLayout<T> layout)
    : layout_(std::move(layout)),
      gains_(parameters_.add("gains", 1, inputs(), {.gain = 3})),
      embeddings_(
          parameters_.add("embeddings", architecture().bin_width * inputs(), layout_.bins.most(),
                          {.gain = layout_.recipe.bin_gain, .decay = layout_.recipe.decay})),
      tokens_(parameters_, "tokens.", layout_.tokens, architecture().token_width,
              {.gain = layout_.recipe.token_gain, .decay = layout_.recipe.token_decay}),
      body_(parameters_, "body.",
            {.inputs = inputs() + embeddings_.rows + tokens_.outputs(),
             .hidden = std::vector<Index>(architecture().layers, architecture().units),
             .outputs = architecture().learned_features,
             .activation = Activation::kSilu,
             .residual = true,
             .dropout = layout_.recipe.dropout,
             .hidden_learning = {.decay = layout_.recipe.decay, .rotated = true},
             .output_learning = {.decay = layout_.recipe.decay, .rotated = true}}),
      gp_(parameters_, "gp.",
          {architecture().inducing_points,
           architecture().learned_features + inputs(),
           KernelFamily::kRbf,
           true,
           {.gain = 3},
           {.gain = 0}},
          architecture().jitter),
      values_(parameters_.add("values", layout_.head.outputs(), architecture().inducing_points,
                              {.gain = 6})),
      baseline_(parameters_.add("baseline", 1, layout_.head.outputs(), {.gain = 10})),
      log_sigma_(parameters_.add("log_sigma", 1, 1, {.gain = 3})),
      score_sum_(parameters_.add_sum(1, 1)) {}

template <class T>
void DeepKernelGp<T>::initialise(const Fold<T>* fold, std::span<const double> gains,
                                 Random random) {
  const ScratchScope scope;
  fold_ = fold;
  parameters_.allocate();
  const View<T> own_gains = parameters_[gains_];
  for (Index j = 0; j < inputs(); ++j) own_gains[0][j] = static_cast<T>(gains[layout_.inputs[j]]);
  const double total = dot<T>(own_gains, own_gains);
  fill_normal(parameters_[embeddings_], random.fork(0), layout_.recipe.bin_deviation);
  tokens_.initialise(random.fork(5), kTokenDeviation);
  body_.initialise(random.fork(1), 2, 1);
  fill_normal(body_.weights(0), random.fork(2), kFirstLayerDeviation / std::sqrt(total));
  parameters_[log_sigma_][0][0] = static_cast<T>(std::log(kStartingSigma));

  // The learned features start with a total variance of one.
  const Trace trace = run_body(fold->shape.inputs_of(fold->sample(512)), {});
  const View<T> h = trace.body.output;
  const View<T> means = scratch_zeros<T>(1, h.rows);
  AddRowDots<T>{means[0], h, {}, 1 / static_cast<T>(h.cols)}.run();
  const double variance = dot<T>(h, h) / static_cast<double>(h.cols) - dot<T>(means, means);
  const auto shrink = static_cast<T>(1 / std::sqrt(std::max(variance, 1e-4)));
  rescale(body_.weights(body_.depth() - 1), shrink);
  const Kernel<T>& kernel = gp_.kernel();
  fill_normal(kernel.points().left(h.rows), random.fork(3), 0.05);
  for (Index m = 0; m < architecture().inducing_points; ++m) {
    const Index row = random.fork(4).permuted(m % h.cols, h.cols);
    for (Index k = 0; k < h.rows; ++k) kernel.points()[m][k] += shrink * h[k][row];
    for (Index j = 0; j < inputs(); ++j) kernel.points()[m][h.rows + j] = trace.u[j][row];
  }
  for (Index j = 0; j < inputs(); ++j)
    kernel.log_lengths()[0][h.rows + j] =
        static_cast<T>(std::log(kInputLength * std::sqrt(total) / own_gains[0][j]));
}

template <class T>
View<T> DeepKernelGp<T>::embedding(View<T> all, Index j) const {
  return all.row_range(j * architecture().bin_width, architecture().bin_width)
      .left(layout_.bins.count(j));
}

template <class T>
View<T> DeepKernelGp<T>::gains_by_row() const {
  const View<T> gains = scratch<T>(1, inputs() + embeddings_.rows);
  copy(gains.left(inputs()), parameters_[gains_]);
  for (Index j = 0; j < embedded(); ++j)
    fill(gains.col_range(inputs() + j * architecture().bin_width, architecture().bin_width),
         gains[0][j]);
  return gains;
}

template <class T>
typename DeepKernelGp<T>::Trace DeepKernelGp<T>::run_body(const Inputs<T>& in,
                                                          std::optional<Random> random) const {
  const In<T> u = in.features;
  const Index bins = layout_.bins.most();
  Trace trace{pick_rows<T>(u, layout_.inputs), scratch<T>(bins, u.cols),
              scratch<T>(inputs() + embeddings_.rows, u.cols)};
  copy(trace.features.top(inputs()), trace.u);
  for (Index j = 0; j < embedded(); ++j) {
    multiply(
        trace.features.row_range(inputs() + j * architecture().bin_width, architecture().bin_width),
        embedding(parameters_[embeddings_], j), layout_.bins.shares(trace.shares, j, trace.u[j]));
  }
  const View<T> gained = scratch<T>(trace.features.rows + tokens_.outputs(), u.cols);
  AffineRows<T>{gained.top(trace.features.rows), trace.features, gains_by_row()[0]}.run();
  tokens_.forward(gained.row_range(trace.features.rows, tokens_.outputs()), in.tokens);
  trace.body = body_.forward(gained, random);
  return trace;
}

template <class T>
typename DeepKernelGp<T>::Trace DeepKernelGp<T>::forward(const Inputs<T>& in,
                                                         std::optional<Random> random) const {
  const In<T> u = in.features;
  Trace trace = run_body(in, random);
  const View<T> both = scratch<T>(architecture().learned_features + inputs(), u.cols);
  copy(both.top(architecture().learned_features), trace.body.output);
  copy(both.row_range(architecture().learned_features, inputs()), trace.u);
  trace.gp = gp_.forward(both);
  const View<T> outputs = scratch<T>(values_.rows, u.cols);
  trace.explained = scratch<T>(1, u.cols);
  ColumnDots<T>{trace.explained[0], trace.gp.a, trace.gp.a}.run();
  multiply(outputs, parameters_[values_], trace.gp.a);
  read_out(trace, outputs);
  return trace;
}

template <class T>
void DeepKernelGp<T>::read_out(Trace& trace, View<T> outputs) const {
  add_product(outputs, transposed(parameters_[baseline_]), trace.explained);
  // The margin keeps rounding from making a variance negative.
  const T signal = std::exp(2 * parameters_[log_sigma_][0][0]);
  trace.model_variance = scratch_filled<T>(1, outputs.cols, signal * static_cast<T>(1 + 1e-4));
  add(trace.model_variance, trace.explained, -signal);
  trace.head = layout_.head.forward(outputs, trace.model_variance);
}

template <class T>
double DeepKernelGp<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  const Index n = tile.size();
  const double share = 1 / static_cast<double>(tile.batch);
  const View<T> rows = fold_->gather(tile.rows);
  const T* y = rows[fold_->shape.target()];
  const Inputs<T> in = fold_->shape.inputs_of(rows);
  fold_->hide_levels(in, layout_.recipe.hidden_share, tile.random.fork(~tile.position));
  const Trace trace = forward(in, tile.random.fork(tile.position));
  const Mixture<T> adjoint{scratch_zeros<T>(components(), n), scratch_zeros<T>(components(), n),
                           scratch_zeros<T>(components(), n)};
  const View<T> scores = scratch<T>(2, n);
  MixtureCrps<T>{scores[0], trace.head.mixture, y, adjoint, static_cast<T>(-share / mean_score_)}
      .run();
  MixtureLogDensity<T>{scores[1], trace.head.mixture, y, adjoint,
                       static_cast<T>(share * kTrainingDensityWeight)}
      .run();
  const double score = share * dot<T>(scores.row(0));
  gradient[score_sum_][0][0] += static_cast<T>(score);

  const View<T> d_variance = scratch<T>(1, n);
  const View<T> d_outputs = layout_.head.backward(trace.head, adjoint, d_variance);
  const View<T> a = trace.gp.a;
  const View<T> a_turned = scratch<T>(n, architecture().inducing_points);
  const View<T> d_a = scratch_like(a);
  transpose(a_turned, a);
  AddRowDots<T>{gradient[log_sigma_][0], d_variance, trace.model_variance, 2}.run();
  add_product(gradient[values_], d_outputs, a_turned);
  multiply(d_a, transposed(parameters_[values_]), d_outputs);
  AddRowDots<T>{gradient[baseline_][0], d_outputs, trace.explained.repeated(d_outputs.rows)}.run();
  const View<T> d_explained = d_variance;
  rescale(d_explained, -std::exp(2 * parameters_[log_sigma_][0][0]));
  add_product(d_explained, parameters_[baseline_], d_outputs);
  Hadamard<T>{d_a, a, d_explained.repeated(architecture().inducing_points), 2, true}.run();
  const View<T> d_both = gp_.backward(trace.gp, d_a, gradient, {}, a_turned);
  const View<T> d_gained =
      body_.backward(trace.body, d_both.top(architecture().learned_features), gradient);
  const View<T> d_features = d_gained.top(trace.features.rows);
  tokens_.backward(d_gained.row_range(d_features.rows, tokens_.outputs()), in.tokens, gradient);

  const View<T> d_gains = scratch_zeros<T>(1, d_features.rows);
  AddRowDots<T>{d_gains[0], d_features, trace.features}.run();
  add(gradient[gains_], d_gains.left(inputs()));
  for (Index j = 0; j < embedded(); ++j) {
    const Index first = inputs() + j * architecture().bin_width;
    AddRowDots<T>{gradient[gains_][0] + j, d_gains.col_range(first, architecture().bin_width)}
        .run();
    add_product(
        embedding(gradient[embeddings_], j), d_features.row_range(first, architecture().bin_width),
        transposed(layout_.bins.shares(trace.shares, j, trace.u[j])), parameters_[gains_][0][j]);
  }
  return share * kTrainingDensityWeight * dot<T>(scores.row(1)) - score / mean_score_;
}

template <class T>
double DeepKernelGp<T>::finish(ThreadPool& pool, const Tensors<T>& gradient) {
  gp_.finish(pool, gradient);
  return 0;
}

template <class T>
void DeepKernelGp<T>::update(Index /*step*/, double /*rate_scale*/, const Tensors<T>& gradient) {
  mean_score_ += 0.2 * (std::max(double{gradient[score_sum_][0][0]}, 1e-4) - mean_score_);
}

template struct DeepKernelLayout<float>;
template struct DeepKernelLayout<double>;
template class DeepKernelGp<float>;
template class DeepKernelGp<double>;

}  // namespace askance
