#pragma once

#include "models/members/member.h"

namespace askance {

// A member that predicts a mean and a variance. Its distribution takes the shape of its kind's
// held-out errors, as a few Gaussians, beside any spikes whose chances it predicts.
class ShapedMember : public Member {
 public:
  // The rows of an outline. The last is followed by the chance of each spike.
  enum Row : Index { kMean, kVariance, kModelShare, kRows };

  // (kRows + spikes, n), in scratch memory
  virtual View<double> outline(const Inputs<float>& inputs) const = 0;
  // Of the fold's tested rows.
  virtual Matrix<double> outline_tested(const Fold<float>& fold, ThreadPool& pool);

  void set_shape(const Matrix<double>& shape) { shape_ = shape; }
  void apply_shape(In<double> outline, const Prediction& out) const;
  // The position of the spike that `y` lies on, or the number of spikes.
  Index spike_of(float y) const;

  Index components() const final { return shape_.cols + std::ssize(spikes_); }
  void predict(const Inputs<float>& inputs, const Prediction& out) const final;

 protected:
  // The shape starts as one Gaussian.
  explicit ShapedMember(std::vector<double> spikes = {});

  const std::vector<double>& spikes() const { return spikes_; }
  void serialize_shape(const Node& node);

 private:
  Matrix<double> shape_;  // weights, means and variances
  std::vector<double> spikes_;
};

// Fits one shape to the errors of all the copies, since a small fold has too few of its own.
class ShapedLearner : public Learner {
 public:
  std::vector<Matrix<double>> predict_tested(Copies& copies, std::span<const Fold<float>> folds,
                                             Index ordinary, ThreadPool& pool) const final;
};

}  // namespace askance
