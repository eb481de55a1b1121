#include "check/robust_regression.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <numeric>

#include "check/residual_law.h"

namespace askance::checking {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kRounds = 14, kTrialRounds = 4;
// The median residual, in units of the target's spread: after the trial rounds, and at the end.
constexpr double kPromising = 0.1, kNearExact = 0.02;
// A column is needed if the squared residuals grow by this factor without it.
constexpr double kNeeded = 2;

// Centres and scales a column, with 0 for a missing cell, and returns the scale.
double standardise(const std::vector<double>& column, Eigen::Ref<VectorXd> out) {
  std::vector<double> known, distances;
  std::ranges::copy_if(column, std::back_inserter(known),
                       [](double x) { return std::isfinite(x); });
  const double centre = known.empty() ? 0 : quantile_of(known, 0.5);
  for (const double value : known) {
    if (value != centre) distances.push_back(std::abs(value - centre));
  }
  const double scale = distances.empty() ? 1 : quantile_of(distances, 0.7);
  for (Index i = 0; i < out.size(); ++i)
    out[i] = std::isfinite(column[i]) ? std::clamp((column[i] - centre) / scale, -1e9, 1e9) : 0;
  return scale;
}

// Least squares on some columns, from a Gram matrix whose last column is the target.
VectorXd solve(const MatrixXd& gram, const std::vector<Index>& kept) {
  MatrixXd part = gram(kept, kept);
  part.diagonal().array() += 1e-12 * gram(0, 0);
  const VectorXd right = gram(kept, gram.cols() - 1), solved = part.llt().solve(right);
  VectorXd coefficients = VectorXd::Zero(gram.cols());
  coefficients(kept) = solved;
  coefficients[gram.cols() - 1] = -1;
  return coefficients;
}

}  // namespace

std::optional<std::vector<double>> near_exact_fit(const std::vector<std::vector<double>>& columns,
                                                  const std::vector<double>& target) {
  const Index rows = std::ssize(target), width = std::ssize(columns);
  // A constant, the columns, and the target.
  MatrixXd cells = MatrixXd::Ones(rows, width + 2);
  std::vector<double> scales(width);
  for (Index c = 0; c < width; ++c) scales[c] = standardise(columns[c], cells.col(c + 1));
  const double target_scale = standardise(target, cells.col(width + 1));
  const VectorXd leverage = 1 / cells.array().square().rowwise().maxCoeff();

  std::vector<Index> kept(width + 1);
  std::iota(kept.begin(), kept.end(), 0);
  VectorXd weights = leverage;
  MatrixXd gram;
  double typical = 0;
  for (int round = 1; round <= kRounds; ++round) {
    gram = cells.transpose() * weights.asDiagonal() * cells;
    const VectorXd sizes = (cells * solve(gram, kept)).cwiseAbs();
    if (!sizes.allFinite()) return std::nullopt;
    typical = std::max(quantile_of({sizes.begin(), sizes.end()}, 0.6), 1e-6);
    if (round >= kTrialRounds && typical > (round < kRounds ? kPromising : kNearExact))
      return std::nullopt;
    weights = leverage.array() / (1 + (sizes / (3 * typical)).array().square()).square();
  }

  const auto squares = [&](const std::vector<Index>& some) {
    const VectorXd coefficients = solve(gram, some);
    return coefficients.dot(gram * coefficients);
  };
  const double allowed = kNeeded * std::max(squares(kept), typical * typical * gram(0, 0));
  while (kept.size() > 2) {
    std::vector<Index> best;
    double least = allowed;
    for (Index k = 1; k < std::ssize(kept); ++k) {
      std::vector<Index> fewer = kept;
      fewer.erase(fewer.begin() + k);
      if (const double left = squares(fewer); left < least)
        std::tie(best, least) = std::pair(fewer, left);
    }
    if (best.empty()) break;
    kept = best;
  }
  const VectorXd coefficients = solve(gram, kept);
  for (Index c = 0; c < width; ++c) scales[c] = coefficients[c + 1] * target_scale / scales[c];
  return scales;
}

}  // namespace askance::checking
