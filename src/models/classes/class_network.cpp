#include "models/classes/class_network.h"

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "compute/product.h"
#include "store/archive.h"

namespace askance {
namespace {

// Small, so that a level starts out like any other.
constexpr double kEmbeddingDeviation = 0.05;

constexpr Index kRankBins = 24;
constexpr Index kRankSample = 4096;

template <class T>
std::vector<Index> ranked_features(const Bins<T>& bins, Index features) {
  std::vector<Index> ranked;
  for (Index f = 0; f < features; ++f) {
    if (bins.count(f) > 2) ranked.push_back(f);
  }
  return ranked;
}

// The arcsine of the rank, which has about unit variance and resolves the tails more finely.
template <class T>
void write_ranks(View<T> out, const Bins<T>& bins, Index f, const T* values) {
  const ScratchScope scope;
  const View<T> shares = bins.shares(scratch<T>(bins.most(), out.cols), f, values);
  const View<T> steps = scratch<T>(1, shares.rows);
  for (Index b = 0; b < shares.rows; ++b)
    steps[0][b] = T{1.5} / std::sqrt((static_cast<T>(b) + T{0.5}) *
                                     (static_cast<T>(shares.rows - b) - T{0.5}));
  multiply(out, steps, shares);
}

}  // namespace

void ClassNetworkRecipe::serialize(const Node& node) {
  node.bounded("layers", layers, 0, limits::kLayers);
  node.bounded("units", units, 1, limits::kWidth);
  node.bounded("embedding_width", embedding_width, 0, limits::kWidth);
}

template <class T>
ClassNetwork<T>::ClassNetwork(const ClassNetworkRecipe& recipe, const InputShape& shape,
                              Bins<T> bins)
    : recipe_(recipe),
      bins_(std::move(bins)),
      ranked_(ranked_features(bins_, shape.features)),
      embedding_(parameters_, "embedding", shape.columns, recipe.embedding_width,
                 {.decay = recipe.decay}),
      body_(parameters_, "body.",
            {.inputs = shape.features + std::ssize(ranked_) + embedding_.outputs(),
             .hidden = std::vector<Index>(recipe.layers, recipe.units),
             .outputs = shape.classes,
             .activation = Activation::kSilu,
             .residual = true,
             .dropout = recipe.dropout,
             .hidden_learning = {.decay = recipe.decay, .rotated = true},
             .output_learning = {.decay = recipe.decay}}) {}

template <class T>
Bins<T> ClassNetwork<T>::bins_of(const Fold<T>& fold) {
  const ScratchScope scope;
  return {fold.sample(kRankSample).top(fold.features()), kRankBins};
}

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
  const Index features = inputs.features.rows;
  const Index first_embedding = features + std::ssize(ranked_);
  const View<T> all = scratch<T>(first_embedding + embedding_.outputs(), inputs.cols());
  copy(all.top(features), inputs.features);
  for (Index r = 0; r < std::ssize(ranked_); ++r)
    write_ranks(all.row(features + r), bins_, ranked_[r], inputs.features[ranked_[r]]);
  embedding_.forward(all.row_range(first_embedding, embedding_.outputs()), inputs.tokens);
  return body_.forward(all, random);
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
  const Index embedded = embedding_.outputs();
  if (const View<T> d_all = body_.backward(trace, d_logits, gradient, embedded > 0))
    embedding_.backward(d_all.row_range(d_all.rows - embedded, embedded), inputs.tokens, gradient);
  return share * dot<T>(log_chances, weights);
}

template class ClassNetwork<float>;
template class ClassNetwork<double>;

}  // namespace askance
