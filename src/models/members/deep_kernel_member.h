#pragma once

#include "models/members/frozen_deep_kernel.h"

namespace askance {

class DeepKernelMember final : public Member {
 public:
  DeepKernelMember() = default;
  // Keeps the running average of the parameters that did best on the fold's validation rows.
  DeepKernelMember(const DeepKernelRecipe& recipe, const MemberTask& task, ThreadPool& pool);

  Index components() const override { return gp_->components(); }
  void predict(const Inputs<float>& inputs, const Prediction& out) const override;
  void serialize(const Node& node, const InputShape& shape, ThreadPool& pool) override;

 private:
  double validation_score(const Fold<float>& fold, ThreadPool& pool);
  void measure_usual_variance(const Fold<float>& fold);

  std::optional<DeepKernelGp<float>> gp_;
  std::optional<FrozenDeepKernel> frozen_;
  // So much of the GP's own variance remains among the training rows, however many they are,
  // because it has few inducing points. Only the excess counts as the model's uncertainty.
  double usual_variance_ = 0;
};

class DeepKernelLearner final : public Learner {
 public:
  explicit DeepKernelLearner(const DeepKernelRecipe& recipe) : recipe_(recipe) {}

  double work(const MemberTask& task) const override;
  std::unique_ptr<Member> train(const MemberTask& task, ThreadPool& pool) const override {
    return std::make_unique<DeepKernelMember>(recipe_, task, pool);
  }

 private:
  DeepKernelRecipe recipe_;
};

}  // namespace askance
