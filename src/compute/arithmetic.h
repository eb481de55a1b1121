#pragma once

#include "compute/matrix.h"
#include "compute/random.h"
#include "compute/scratch.h"

// Elementwise arithmetic and sums. `out` may be one of the inputs.
namespace askance {

// out = scale in + keep out
template <class T>
struct Combine {
  View<T> out;
  In<T> in;
  T scale = 1;
  T keep = 0;
  void run() const;
};

// out (+)= scale a b, entry by entry
template <class T>
struct Hadamard {
  View<T> out;
  In<T> a;
  In<T> b;
  T scale = 1;
  bool accumulate = false;
  void run() const;
};

// out[r] (+)= scale[r] in[r] + shift[r]; a null scale is one and a null shift is zero
template <class T>
struct AffineRows {
  View<T> out;
  In<T> in;
  const T* scale = nullptr;
  const T* shift = nullptr;
  bool accumulate = false;
  void run() const;
};

// out[c] (+)= scale sum_r a[r][c] b[r][c]; an empty b is all ones
template <class T>
struct ColumnDots {
  T* out;
  In<T> a;
  In<T> b = {};
  T scale = 1;
  bool accumulate = false;
  void run() const;
};

// out[r] += scale sum_c a[r][c] b[r][c]; an empty b is all ones
template <class T>
struct AddRowDots {
  T* out;
  In<T> a;
  In<T> b = {};
  T scale = 1;
  void run() const;
};

// The parts of the adjoint of a quadratic form that need no product, in one pass:
//   weighted = in weights[c],   twice += 2 weighted,   dots[r] += scale sum_c weighted in.
template <class T>
struct WeighColumns {
  View<T> weighted;
  View<T> twice;
  T* dots;
  In<T> in;
  const T* weights;
  T scale;
  void run() const;
};

enum class Function { kExp, kLog, kAsinh, kCos, kSigmoid };

template <class T>
struct Apply {
  View<T> out;
  In<T> in;
  Function function;
  void run() const;
};

// Replaces each column with its softmax. `log_sum`, if given, receives its log-sum-exp.
template <class T>
struct SoftmaxColumns {
  View<T> values;
  T* log_sum = nullptr;
  void run() const;
};

// For each column, the least of values[r][c] + offsets[r] and the first row that has it, as a
// number.
template <class T>
struct ColumnMinima {
  T* least;
  T* position;
  In<T> values;
  const T* offsets;
  void run() const;
};

// ends[r] = the least and the greatest of in[r]
template <class T>
struct RowEnds {
  View<T> ends;
  In<T> in;
  void run() const;
};

// distances[c] = min(distances[c], |points[:, c] - centre|^2), which is exactly zero for a copy
template <class T>
struct KeepNearer {
  T* distances;
  In<T> points;
  const T* centre;
  void run() const;
};

// Standard normals. Entry (r, c) depends on `random`, r and first + c alone.
template <class T>
struct FillNormal {
  View<T> out;
  Random random;
  Index first = 0;
  void run() const;
};

// out = in, rounded to T
template <class T>
struct Narrow {
  View<T> out;
  In<double> in;
  void run() const;
};

// out = scale in + keep out
template <class T>
struct Widen {
  View<double> out;
  In<T> in;
  double scale = 1;
  double keep = 0;
  void run() const;
};

template <class T>
void add(View<T> out, In<T> in, std::type_identity_t<T> scale = 1) {
  Combine<T>{out, in, scale, 1}.run();
}

template <class T>
void rescale(View<T> values, std::type_identity_t<T> scale) {
  Combine<T>{values, values, scale}.run();
}

template <class T>
void fill_normal(View<T> out, Random random, double deviation = 1) {
  FillNormal<T>{out, random}.run();
  rescale(out, static_cast<T>(deviation));
}

// The sum of a b over all entries; an empty b is all ones.
template <class T>
double dot(In<T> a, In<T> b = {}) {
  const ScratchScope scope;
  const View<T> sums = scratch_zeros<T>(1, a.rows);
  AddRowDots<T>{sums[0], a, b}.run();
  double sum = 0;
  for (const T part : sums.span()) sum += part;
  return sum;
}

template <class T>
View<double> widened(In<T> in) {
  const View<double> out = scratch<double>(in.rows, in.cols);
  Widen<T>{out, in}.run();
  return out;
}

template <class T>
View<T> narrowed(In<double> in) {
  const View<T> out = scratch<T>(in.rows, in.cols);
  Narrow<T>{out, in}.run();
  return out;
}

template <class T>
void add_to_diagonal(View<T> matrix, std::type_identity_t<T> value) {
  for (Index i = 0; i < matrix.rows; ++i) matrix[i][i] += value;
}

template <class T>
void zero_upper(View<T> matrix) {
  for (Index i = 0; i < matrix.rows; ++i)
    std::fill(matrix[i] + i + 1, matrix[i] + matrix.cols, T{0});
}

// Fills `out` with copies of `in`, side by side: copy k of column c is column k * in.cols + c.
template <class T>
void tile_columns(View<T> out, In<T> in) {
  for (Index first = 0; first < out.cols; first += in.cols) copy(out.col_range(first, in.cols), in);
}

}  // namespace askance
