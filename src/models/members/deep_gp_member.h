#pragma once

#include "models/deep_gp/paths.h"
#include "models/members/member.h"

namespace askance {

// The latent-variable deep GP on its fast schedule, with few paths.
class DeepGpMember final : public Member {
 public:
  DeepGpMember() = default;
  DeepGpMember(const Fold<float>& fold, Random random, ThreadPool& pool);

  // In the unit of ThreadPool::expect.
  static double work(Index rows);

  Index components() const override { return paths_->count(); }
  void predict(In<float> u, const Prediction& out) const override { paths_->predict(u, out); }
  void serialize(const Node& node, Index features, ThreadPool& pool) override;

 private:
  std::optional<DeepGpStack<float>> stack_;
  std::optional<Paths<float>> paths_;
};

}  // namespace askance
