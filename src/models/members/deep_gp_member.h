#pragma once

#include "models/deep_gp/predictive.h"
#include "models/members/member.h"

namespace askance {

// The latent-variable deep GP on its fast schedule, with few paths.
class DeepGpMember final : public Member {
 public:
  DeepGpMember() = default;
  DeepGpMember(const Fold<float>& fold, Random random, ThreadPool& pool);

  // In the unit of ThreadPool::expect.
  static double work(Index rows);

  Index components() const override { return model_.paths->count(); }
  void predict(In<float> u, const Prediction& out) const override { model_.paths->predict(u, out); }
  void serialize(const Node& node, Index features, ThreadPool& pool) override;

 private:
  PredictiveStack<float> model_;
};

}  // namespace askance
