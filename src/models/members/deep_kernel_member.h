#pragma once

#include "models/members/deep_kernel.h"

namespace askance {

class DeepKernelMember final : public Member {
 public:
  DeepKernelMember() = default;
  // Trains for at most `steps`, and keeps the running average of the parameters that did best on
  // the fold's validation rows.
  DeepKernelMember(const DeepKernelRecipe& recipe, const Fold<float>& fold,
                   std::span<const double> gains, Index steps, Index batch, Random random,
                   ThreadPool& pool);

  Index components() const override { return gp_->components(); }
  void predict(In<float> u, const Prediction& out) const override;
  void serialize(const Node& node, Index features, ThreadPool& pool) override;

 private:
  double validation_score(const Fold<float>& fold, ThreadPool& pool);

  std::optional<DeepKernelGp<float>> gp_;
};

}  // namespace askance
