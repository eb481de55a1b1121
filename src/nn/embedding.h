#pragma once

#include "compute/random.h"
#include "models/inputs/inputs.h"
#include "train/parameters.h"

namespace askance {

// Entity embeddings (Guo and Berkhahn, 2016): a learned vector for each common level or word. A
// text gets the scaled sum of its words' vectors. A token without a vector adds nothing.
template <class T>
class Embedding {
 public:
  Embedding(Parameters<T>& parameters, const std::string& name,
            const std::vector<TokenColumn>& columns, Index width, Learning learning);

  // `width` for each column that has any vectors.
  Index outputs() const { return width_ * std::ssize(tables_); }
  void initialise(Random random, double deviation) const;

  // `out` is (outputs, n), and `tokens` is (slots, n).
  void forward(View<T> out, In<T> tokens) const;
  void backward(In<T> d_out, In<T> tokens, const Tensors<T>& gradient) const;

 private:
  struct Table {
    TokenColumn column;
    Slot vectors;  // (width, embedded tokens)
  };

  // Calls visit(table's slot, first output, token, column of the tile, scale) for each vector used.
  template <class Visit>
  void for_tokens(In<T> tokens, const Visit& visit) const;

  const Parameters<T>& parameters_;
  Index width_;
  std::vector<Table> tables_;
};

}  // namespace askance
