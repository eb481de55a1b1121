#include "models/members/error_shape.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr Index kIterations = 60;
// Each component is fitted as if it also had this many errors of unit variance about its mean.
constexpr double kPriorRows = 1;
// Separate modes must gain this many nats in all over one peak with heavy tails.
constexpr double kModesMargin = 5;

// Expectation maximisation. Returns the log-likelihood, up to a constant.
double refine(View<double> shape, std::span<const double> errors) {
  const ScratchScope scope;
  const Index n = std::ssize(errors);
  const View<double> shares = scratch<double>(kShapeComponents, n);
  const View<double> log_sums = scratch<double>(1, n);
  for (Index iteration = 0; iteration < kIterations; ++iteration) {
    for (Index c = 0; c < kShapeComponents; ++c) {
      const double height = std::log(shape[0][c] / std::sqrt(shape[2][c]));
      for (Index i = 0; i < n; ++i) {
        shares[c][i] = height - 0.5 * std::pow(errors[i] - shape[1][c], 2) / shape[2][c];
      }
    }
    SoftmaxColumns<double>{shares, log_sums[0]}.run();
    for (Index c = 0; c < kShapeComponents; ++c) {
      double rows = kPriorRows;
      double sum = 0;
      double squares = kPriorRows;
      for (Index i = 0; i < n; ++i) {
        const double gap = errors[i] - shape[1][c];
        rows += shares[c][i];
        sum += shares[c][i] * gap;
        squares += shares[c][i] * gap * gap;
      }
      shape[0][c] = rows / (static_cast<double>(n) + kShapeComponents * kPriorRows);
      shape[1][c] += sum / rows;
      shape[2][c] = squares / rows - std::pow(sum / rows, 2);
    }
  }
  return dot<double>(log_sums);
}

}  // namespace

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
  return refine(apart, errors) > refine(nested, errors) + kModesMargin ? apart : nested;
}

}  // namespace askance
