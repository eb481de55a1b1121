#pragma once

#include "models/members/shaped_member.h"
#include "trees/boosting.h"

namespace askance {

struct BoostedRecipe {
  BoostingRecipe mean;
  // For the size of the errors and the chances of the spikes, which have less to learn.
  BoostingRecipe rest;
  // The share of the levels that is hidden, so that the trees learn about unseen ones.
  double hidden_share = 0.05;
  // More rows than this gain little for their time and memory.
  Index max_rows = Index{1} << 19;
};

// Boosted trees for the mean. With that as a further feature, other trees predict the size of the
// error and, as in a hurdle model, the chance of each spike.
class BoostedMember final : public ShapedMember {
 public:
  BoostedMember() = default;
  BoostedMember(const BoostedRecipe& recipe, const MemberTask& task, ThreadPool& pool);

  View<double> outline(const Inputs<float>& inputs) const override;
  void serialize(const Node& node, const InputShape& shape, ThreadPool& pool) override;

 private:
  // The features, the levels of `level_slots_`, and a last row for the mean.
  void lay_out(View<float> out, const Inputs<float>& inputs) const;

  std::vector<Index> level_slots_;
  Booster mean_;
  // Predicts the square root of the absolute error, which is nearly normal, in units of `unit_`.
  Booster spread_;
  Booster chances_;
  double unit_ = 1;
  double min_spread_ = 0;
};

class BoostedLearner final : public ShapedLearner {
 public:
  explicit BoostedLearner(const BoostedRecipe& recipe) : recipe_(recipe) {}

  double work(const MemberTask& task) const override;
  std::unique_ptr<Member> train(const MemberTask& task, ThreadPool& pool) const override;

 private:
  BoostedRecipe recipe_;
};

}  // namespace askance
