#include "gp/principal_axes.h"

#include <Eigen/Eigenvalues>

#include "compute/arithmetic.h"
#include "compute/product.h"

namespace askance {
namespace {

// With more features than this the eigenproblem is that of as many points.
constexpr Index kLargestProblem = 256;
constexpr double kNegligible = 1e-6;

}  // namespace

PrincipalAxes principal_axes(In<float> points, Index count) {
  const ScratchScope scope;
  const bool by_points = points.rows > std::min(points.cols, kLargestProblem);
  const View<double> x =
      widened<float>(by_points ? points.left(std::min(points.cols, kLargestProblem)) : points);
  const Index size = by_points ? x.cols : x.rows;
  const View<double> scatter = scratch<double>(size, size);
  const double share = 1 / static_cast<double>(x.cols);
  if (by_points) {
    multiply_symmetric(scatter, transposed(x), x, share);
  } else {
    multiply_symmetric(scatter, x, transposed(x), share);
  }
  using Strided = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Strided(scatter.data, size, size, Eigen::OuterStride<>(scatter.stride)));

  PrincipalAxes found;
  const View<double> vectors = scratch<double>(std::min(count, size), size);
  for (Index i = 0; i < vectors.rows; ++i) {
    const double variance = solver.eigenvalues()[size - 1 - i];
    if (!(variance > kNegligible * solver.eigenvalues()[size - 1])) break;
    found.variances.push_back(variance);
    std::copy_n(solver.eigenvectors().col(size - 1 - i).data(), size, vectors[i]);
    // An eigenvector's sign is arbitrary; fixing it keeps results steady under rounding.
    const double largest =
        *std::ranges::max_element(vectors.span(i), {}, [](double v) { return std::abs(v); });
    rescale(vectors.row(i), std::copysign(by_points ? std::sqrt(share / variance) : 1, largest));
  }
  const View<double> kept = vectors.top(std::ssize(found.variances));
  found.axes = by_points ? Matrix<double>(kept.rows, x.rows) : Matrix<double>(kept);
  if (by_points) multiply(found.axes, kept, transposed(x));
  return found;
}

}  // namespace askance
