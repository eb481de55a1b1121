#pragma once

#include "compute/matrix.h"

namespace askance {

enum class Shape { kFull, kLower, kUpper };

// A factor of a product. The other half of a triangular one must hold zeros.
template <class T>
struct Factor {
  In<T> stored;
  bool transposed = false;
  Shape shape = Shape::kFull;  // after transposing

  // NOLINTBEGIN(google-explicit-constructor)
  Factor(In<T> matrix) : stored(matrix) {}
  Factor(View<T> matrix) : stored(matrix) {}
  // NOLINTEND(google-explicit-constructor)
  Factor(In<T> matrix, bool transposed, Shape shape)
      : stored(matrix), transposed(transposed), shape(shape) {}
};

template <class T>
Factor<std::remove_const_t<T>> transposed(View<T> matrix) {
  return {matrix, true, Shape::kFull};
}

template <class T>
Factor<std::remove_const_t<T>> lower(View<T> matrix) {
  return {matrix, false, Shape::kLower};
}

template <class T>
Factor<std::remove_const_t<T>> lower_transposed(View<T> matrix) {
  return {matrix, true, Shape::kUpper};
}

// out (+)= scale a b. An entry does not depend on the other columns of b, to the last bit.
template <class T>
struct Multiply {
  View<T> out;
  Factor<T> a;
  Factor<T> b;
  T scale = 1;
  bool accumulate = false;
  bool lower_only = false;  // the entries above the diagonal are then unspecified
  void run() const;
};

template <class T>
struct Transpose {
  View<T> out;
  In<T> in;
  void run() const;
};

// Copies the lower triangle over the upper one.
template <class T>
struct MirrorLower {
  View<T> matrix;
  void run() const;
};

template <class T>
void multiply(View<T> out, std::type_identity_t<Factor<T>> a, std::type_identity_t<Factor<T>> b,
              std::type_identity_t<T> scale = 1) {
  Multiply<T>{out, a, b, scale}.run();
}

template <class T>
void add_product(View<T> out, std::type_identity_t<Factor<T>> a, std::type_identity_t<Factor<T>> b,
                 std::type_identity_t<T> scale = 1) {
  Multiply<T>{out, a, b, scale, true}.run();
}

template <class T>
void add_lower_product(View<T> out, std::type_identity_t<Factor<T>> a,
                       std::type_identity_t<Factor<T>> b, std::type_identity_t<T> scale = 1) {
  Multiply<T>{out, a, b, scale, true, true}.run();
}

// For a product that is known to be symmetric: half the arithmetic.
template <class T>
void multiply_symmetric(View<T> out, std::type_identity_t<Factor<T>> a,
                        std::type_identity_t<Factor<T>> b, std::type_identity_t<T> scale = 1) {
  Multiply<T>{out, a, b, scale, false, true}.run();
  MirrorLower<T>{out}.run();
}

template <class T>
void transpose(View<T> out, In<T> in) {
  Transpose<T>{out, in}.run();
}

}  // namespace askance
