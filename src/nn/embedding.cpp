#include "nn/embedding.h"

#include "compute/arithmetic.h"

namespace askance {

template <class T>
Embedding<T>::Embedding(Parameters<T>& parameters, const std::string& name,
                        const std::vector<TokenColumn>& columns, Index width, Learning learning)
    : parameters_(parameters), width_(width) {
  for (const TokenColumn& column : columns) {
    if (column.embedded == 0 || width == 0) continue;
    tables_.push_back({column, parameters.add(name + std::to_string(tables_.size()), width,
                                              column.embedded, learning)});
  }
}

template <class T>
void Embedding<T>::initialise(Random random, double deviation) const {
  for (Index t = 0; t < std::ssize(tables_); ++t)
    fill_normal(parameters_[tables_[t].vectors], random.fork(t), deviation);
}

template <class T>
template <class Visit>
void Embedding<T>::for_tokens(In<T> tokens, const Visit& visit) const {
  Index first = 0;
  for (const auto& [column, vectors] : tables_) {
    const T scale = 1 / std::sqrt(static_cast<T>(column.slots));
    for (Index slot = column.first_slot; slot < column.first_slot + column.slots; ++slot) {
      for (Index i = 0; i < tokens.cols; ++i) {
        const T token = tokens[slot][i];
        if (token >= 0 && token < static_cast<T>(column.embedded))
          visit(vectors, first, static_cast<Index>(token), i, scale);
      }
    }
    first += width_;
  }
}

template <class T>
void Embedding<T>::forward(View<T> out, In<T> tokens) const {
  fill(out, 0);
  for_tokens(tokens, [&](const Slot& slot, Index first, Index token, Index i, T scale) {
    const View<T> vectors = parameters_[slot];
    for (Index d = 0; d < width_; ++d) out[first + d][i] += scale * vectors[d][token];
  });
}

template <class T>
void Embedding<T>::backward(In<T> d_out, In<T> tokens, const Tensors<T>& gradient) const {
  for_tokens(tokens, [&](const Slot& slot, Index first, Index token, Index i, T scale) {
    const View<T> d_vectors = gradient[slot];
    for (Index d = 0; d < width_; ++d) d_vectors[d][token] += scale * d_out[first + d][i];
  });
}

template class Embedding<float>;
template class Embedding<double>;

}  // namespace askance
