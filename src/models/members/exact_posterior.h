#pragma once

#include <optional>

#include "models/members/exact_gp.h"

namespace askance {

// An exact GP, conditioned on some rows. The mean is exact, and linear in their number.
//
// The exact variance is quadratic in it, so beyond a few rows it is interpolated. Each row's
// leave-one-out variance comes with the factorisation. Their logarithms are regressed on the rows'
// isolation, which is minus the logarithm of the sum of their inverse distance weights, and those
// weights interpolate what is left. Distances are the kernel's own.
class ExactPosterior {
 public:
  // `rows` is (features + target + weight, n). The GP must outlive this.
  ExactPosterior(const ExactGp& gp, In<double> rows, bool interpolates, ThreadPool& pool);

  // The means and the variances without the noise, as two rows in scratch memory.
  View<double> predict(In<double> u) const;

 private:
  // For each column of `warped`, in scratch memory. With `first`, they are the rows from there on,
  // and each is left out of its own sums.
  enum Sum : Index { kMean, kWeights, kResiduals, kSums };
  View<double> sums(In<double> warped, std::optional<Index> first = {}) const;
  void fit_variances(std::span<const double> left_out, ThreadPool& pool);
  void exact_variances(View<double> out, const ExactGp::Inputs& inputs) const;
  double interpolated_variance(double weights, double residuals) const;
  // A row's distance from a copy of itself is the noise.
  double top() const { return gp_->matern_variance() + gp_->noise() / 2; }

  const ExactGp* gp_;
  Matrix<double> warped_;
  Matrix<double> norms_;
  Matrix<double> alpha_;
  Matrix<double> bin_effects_;  // the additive part's mean is linear in the shares

  // For the exact variance.
  Matrix<double> shares_;   // times their a_j
  Matrix<double> inverse_;  // L^-T

  // For the interpolated one.
  Matrix<double> residuals_;
  double slope_ = 0;
  double usual_isolation_ = 0;
};

}  // namespace askance
