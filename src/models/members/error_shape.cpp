#include "models/members/error_shape.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr Index kShapeComponents = 3;
constexpr Index kIterations = 60;
// Each component is fitted as if it also had this many values spread about its mean.
constexpr double kPriorRows = 1;
// Separate modes must gain this many nats in all over one peak with heavy tails.
constexpr double kModesMargin = 5;

// Expectation maximisation. Returns the log-likelihood, up to a constant.
double refine(View<double> shape, std::span<const double> errors, double prior_variance) {
  const ScratchScope scope;
  const Index n = std::ssize(errors);
  const View<double> shares = scratch<double>(shape.cols, n);
  const View<double> log_sums = scratch<double>(1, n);
  for (Index iteration = 0; iteration < kIterations; ++iteration) {
    for (Index c = 0; c < shape.cols; ++c) {
      const double height = std::log(shape[0][c] / std::sqrt(shape[2][c]));
      for (Index i = 0; i < n; ++i) {
        shares[c][i] = height - 0.5 * std::pow(errors[i] - shape[1][c], 2) / shape[2][c];
      }
    }
    SoftmaxColumns<double>{shares, log_sums[0]}.run();
    for (Index c = 0; c < shape.cols; ++c) {
      double rows = kPriorRows;
      double sum = 0;
      double squares = kPriorRows * prior_variance;
      for (Index i = 0; i < n; ++i) {
        const double gap = errors[i] - shape[1][c];
        rows += shares[c][i];
        sum += shares[c][i] * gap;
        squares += shares[c][i] * gap * gap;
      }
      shape[0][c] = rows / (static_cast<double>(n) + static_cast<double>(shape.cols) * kPriorRows);
      shape[1][c] += sum / rows;
      shape[2][c] = squares / rows - std::pow(sum / rows, 2);
    }
  }
  return dot<double>(log_sums);
}

}  // namespace

Matrix<double> fit_modes(std::span<const double> sorted, Index components) {
  constexpr double kStartingVariance = 0.25;
  Matrix<double> shape(3, components);
  for (Index c = 0; c < components; ++c) {
    shape[0][c] = 1 / static_cast<double>(components);
    shape[1][c] = sorted.empty() ? 0 : sorted[(2 * c + 1) * std::ssize(sorted) / (2 * components)];
    shape[2][c] = kStartingVariance;
  }
  refine(shape, sorted, kStartingVariance);
  return shape;
}

// Two starts: three widths about zero, and three narrow peaks side by side.
Matrix<double> fit_error_shape(std::span<const double> errors) {
  Matrix<double> nested(3, kShapeComponents);
  Matrix<double> apart(3, kShapeComponents);
  for (Index c = 0; c < kShapeComponents; ++c) {
    nested[0][c] = apart[0][c] = 1.0 / kShapeComponents;
    nested[2][c] = std::pow(4.0, c) / 5;
    apart[1][c] = static_cast<double>(c - 1);
    apart[2][c] = 0.2;
  }
  return refine(apart, errors, 1) > refine(nested, errors, 1) + kModesMargin ? apart : nested;
}

}  // namespace askance
