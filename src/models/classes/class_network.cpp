#include "models/classes/class_network.h"

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

// Small, so that a level starts out like any other.
constexpr double kEmbeddingDeviation = 0.05;

}  // namespace

void ClassNetworkRecipe::serialize(const Node& node) {
  node.bounded("layers", layers, 0, limits::kLayers);
  node.bounded("units", units, 1, limits::kWidth);
  node.bounded("embedding_width", embedding_width, 0, limits::kWidth);
}

template <class T>
ClassNetwork<T>::ClassNetwork(const ClassNetworkRecipe& recipe, const InputShape& shape)
    : recipe_(recipe),
      embedding_(parameters_, "embedding", shape.columns, recipe.embedding_width,
                 {.decay = recipe.decay}),
      body_(parameters_, "body.",
            {.inputs = shape.features + embedding_.outputs(),
             .hidden = std::vector<Index>(recipe.layers, recipe.units),
             .outputs = shape.classes,
             .activation = Activation::kSilu,
             .residual = true,
             .dropout = recipe.dropout,
             .hidden_learning = {.decay = recipe.decay, .rotated = true},
             .output_learning = {.decay = recipe.decay}}) {}

template <class T>
void ClassNetwork<T>::initialise(const Fold<T>* fold, std::span<const double> class_shares,
                                 Random random) {
  fold_ = fold;
  parameters_.allocate();
  embedding_.initialise(random.fork(0), kEmbeddingDeviation);
  body_.initialise(random.fork(1), 1, 0);
  std::ranges::transform(class_shares, body_.bias(body_.depth() - 1)[0],
                         [](double share) { return static_cast<T>(std::log(share)); });
}

template <class T>
typename Network<T>::Trace ClassNetwork<T>::forward(const Inputs<T>& inputs,
                                                    std::optional<Random> random) const {
  if (embedding_.outputs() == 0) return body_.forward(inputs.features, random);
  const Index features = inputs.features.rows;
  const View<T> both = scratch<T>(features + embedding_.outputs(), inputs.cols());
  copy(both.top(features), inputs.features);
  embedding_.forward(both.row_range(features, embedding_.outputs()), inputs.tokens);
  return body_.forward(both, random);
}

template <class T>
double ClassNetwork<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  const InputShape& shape = fold_->shape;
  const Random random = tile.random.fork(tile.position);
  const View<T> rows = fold_->gather(tile.rows);
  const Inputs<T> inputs = shape.inputs_of(rows);
  fold_->hide_levels(inputs, recipe_.hidden_levels, random.fork(0));
  const auto trace = forward(inputs, random.fork(1));

  const View<T> log_chances = scratch_zeros<T>(1, rows.cols);
  const View<T> weights = rows.row(shape.weight());
  const View<T> d_logits = trace.output;
  const T share = 1 / static_cast<T>(tile.batch);
  CategoricalLikelihood<T>{log_chances[0], d_logits, rows[shape.target()]}.run();
  Hadamard<T>{d_logits, d_logits, weights.repeated(d_logits.rows), share}.run();
  const View<T> d_both = body_.backward(trace, d_logits, gradient, embedding_.outputs() > 0);
  if (d_both)
    embedding_.backward(d_both.row_range(shape.features, embedding_.outputs()), inputs.tokens,
                        gradient);
  return share * dot<T>(log_chances, weights);
}

template class ClassNetwork<float>;
template class ClassNetwork<double>;

}  // namespace askance
