#include "train/rotation.h"

#include <cmath>
#include <numeric>

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/product.h"

namespace askance {
namespace {

constexpr Index kWidestSide = 320;
constexpr Index kEarlySteps = 200;
// After the early steps only every fourth gradient enters the averages.
constexpr Index kLateStride = 4;
constexpr double kDecay = 0.95;
// Added to the scatter, relative to its trace. It bounds the condition of the iteration.
constexpr double kRidge = 1e-5;

bool is_time_to_refine(Index step) {
  return step < 4 || step % (step < kEarlySteps ? 20 : 40) == 0;
}

}  // namespace

template <class T>
Rotation<T>::Side::Side(Index size) {
  if (size > kWidestSide) return;
  scatter = basis = Matrix<T>(size, size);
  add_to_diagonal<T>(basis, 1);
  turned = basis;
}

// Orthogonalises by a Cholesky factor in double, which is several times faster than Householder's.
template <class T>
std::span<Index> Rotation<T>::Side::refine() {
  const Index size = basis.rows;
  const std::span<Index> order = scratch_records<Index>(size);
  if (!basis) return order;
  const ScratchScope scope;
  std::iota(order.begin(), order.end(), 0);
  MirrorLower<T>{scatter}.run();
  const double trace = dot<T>(scatter.diagonal());
  if (!(trace > 1e-30)) return order;
  const View<T> image = scratch_copy<T>(basis);
  Multiply<T>{image, basis, scatter, static_cast<T>(1 / (kRidge * trace)), true}.run();
  const View<T> values = scratch_zeros<T>(1, size);
  AddRowDots<T>{values[0], image, basis}.run();
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::pair(values[0][a], b) > std::pair(values[0][b], a);
  });
  const View<double> sorted = scratch<double>(size, size);
  for (Index i = 0; i < size; ++i) Widen<T>{sorted.row(i), image.row(order[i])}.run();
  const View<double> gram = scratch<double>(size, size);
  const View<double> inverse = scratch<double>(size, size);
  multiply_symmetric(gram, sorted, transposed(sorted));
  if (!invert_cholesky(inverse, gram)) {
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  multiply(gram, lower(inverse), sorted);
  Narrow<T>{basis, gram}.run();
  transpose<T>(turned, basis);
  return order;
}

template <class T>
Rotation<T>::Rotation(Index rows, Index cols) : left_(rows), right_(cols) {}

template <class T>
void Rotation<T>::observe(In<T> gradient, Index step, View<T> first, View<T> second) {
  const Index stride = step < kEarlySteps ? 1 : kLateStride;
  if (step % stride != 0) return;
  const ScratchScope scope;
  const auto keep = static_cast<T>(std::pow(kDecay, stride));
  rescale<T>(left_.scatter, keep);
  rescale<T>(right_.scatter, keep);
  if (left_.basis) add_lower_product<T>(left_.scatter, gradient, transposed(gradient), 1 - keep);
  if (right_.basis) add_lower_product<T>(right_.scatter, transposed(gradient), gradient, 1 - keep);
  if (!is_time_to_refine(step)) return;

  const View<T> momentum = scratch_zeros<T>(first.rows, first.cols);
  add_unrotated(momentum, first, 1);
  const std::span<Index> rows = left_.refine();
  const std::span<Index> cols = right_.refine();
  copy(first, rotate(momentum));
  const View<T> old = scratch_copy(second);
  for (Index r = 0; r < old.rows; ++r) {
    const T* source = old[rows.empty() ? r : rows[r]];
    for (Index c = 0; c < old.cols; ++c) second[r][c] = source[cols.empty() ? c : cols[c]];
  }
}

template <class T>
View<T> Rotation<T>::rotate(In<T> matrix) const {
  const View<T> half = scratch_like(matrix);
  if (left_.basis) {
    multiply<T>(half, left_.basis, matrix);
  } else {
    copy(half, matrix);
  }
  if (!right_.basis) return half;
  const View<T> out = scratch_like(matrix);
  multiply<T>(out, half, right_.turned);
  return out;
}

template <class T>
void Rotation<T>::add_unrotated(View<T> out, In<T> matrix, T keep) const {
  const ScratchScope scope;
  if (right_.basis) {
    const View<T> half = scratch_like(matrix);
    multiply<T>(half, matrix, right_.basis);
    matrix = half;
  }
  if (left_.basis) {
    rescale(out, keep);
    add_product<T>(out, left_.turned, matrix);
  } else {
    Combine<T>{out, matrix, 1, keep}.run();
  }
}

template class Rotation<float>;
template class Rotation<double>;

}  // namespace askance
