#pragma once

#include <optional>

#include "models/members/error_shape.h"
#include "models/members/exact_gp.h"

namespace askance {

// The exact GP, conditioned on all the rows. Its predictions take the shape of its own held-out
// errors, as three Gaussians.
class ExactMember final : public Member {
 public:
  static constexpr Index kMaxRows = 4000;
  static constexpr Index kMaxBins = 8;

  ExactMember() = default;
  // Learns the kernel on the fold's training rows.
  ExactMember(const Bins<double>& bins, const Fold<float>& fold, Index steps, Index batch,
              Random random, ThreadPool& pool);

  const ExactGp& gp() const { return *gp_; }
  // Moves the kernel's parameters a share of the way to another's.
  void blend(ExactMember& other, double share, ThreadPool& pool);
  // `rows` is (features + target, n).
  void condition(In<float> rows, ThreadPool& pool);
  // The mean and the variance of each conditioning row's target given all the others, (2, n).
  Matrix<double> leave_one_out() const;
  void forget_rows();
  // `condition`, and then the factor in float where that is precise enough, which halves its cost.
  void keep_for_prediction(In<float> rows, ThreadPool& pool);

  // `errors` are held-out errors over their predicted deviations.
  void fit_shape(std::span<const double> errors) { shape_ = fit_error_shape(errors); }
  // `moments` is as from `leave_one_out`.
  void apply_shape(In<double> moments, const Mixture<double>& out) const;

  Index components() const override { return kShapeComponents; }
  void predict(In<float> u, const Prediction& out) const override;
  void serialize(const Node& node, Index features, ThreadPool& pool) override;

 private:
  std::optional<ExactGp> gp_;
  Matrix<float> rows_;
  Matrix<double> shape_;                        // weights, means and variances
  Matrix<double> turned_[1 + ExactGp::kParts];  // the rows' inputs
  Matrix<double> inverse_;
  Matrix<float> narrow_inverse_;  // takes the place of `inverse_`
  Matrix<double> alpha_;
};

}  // namespace askance
