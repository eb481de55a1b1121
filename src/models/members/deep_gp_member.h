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
  void predict(const Inputs<float>& inputs, const Prediction& out) const override {
    model_.paths->predict(inputs.features, out);
  }
  void serialize(const Node& node, const InputShape& shape, ThreadPool& pool) override;

 private:
  PredictiveStack<float> model_;
};

class DeepGpLearner final : public Learner {
 public:
  double work(const MemberTask& task) const override {
    return DeepGpMember::work(std::ssize(task.fold.training));
  }
  std::unique_ptr<Member> train(const MemberTask& task, ThreadPool& pool) const override {
    return std::make_unique<DeepGpMember>(resampled(task.fold, task.random.fork(-1)), task.random,
                                          pool);
  }
};

}  // namespace askance
