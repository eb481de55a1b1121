#pragma once

#include <optional>

#include "models/members/exact_posterior.h"
#include "models/members/shaped_member.h"

namespace askance {

struct ExactRecipe {
  // For each feature's warp and additive part. More would overfit the tables that this is for.
  Index bins = 8;
  // The kernel has few parameters, so a few large steps on subsets of the rows settle them.
  Index steps = 80;
  Index batch = 320;
  double rate = 0.25;
  // With more rows, the predictive variance is interpolated.
  Index max_exact_variance = 256;
};

// The exact GP. It learns its kernel on a fold, and can then be conditioned on any rows.
class ExactMember final : public ShapedMember {
 public:
  ExactMember() = default;
  ExactMember(const ExactRecipe& recipe, const MemberTask& task, ThreadPool& pool);

  // Moves the kernel's parameters a share of the way to another's.
  void blend(ExactMember& other, double share, ThreadPool& pool);
  // `rows` is (features + target + weight, n).
  void condition(In<float> rows, ThreadPool& pool);

  View<double> outline(const Inputs<float>& inputs) const override;
  Matrix<double> outline_tested(const Fold<float>& fold, ThreadPool& pool) override;
  Index stored_rows() const override { return rows_.cols; }
  std::vector<double> relevances(In<float> features) const override;
  void serialize(const Node& node, const InputShape& shape, ThreadPool& pool) override;

 private:
  std::optional<ExactGp> gp_;
  Matrix<float> rows_;
  Index max_exact_variance_ = 0;
  std::optional<ExactPosterior> posterior_;
};

// The model keeps one copy, which has the folds' mean kernel and is conditioned on all the rows.
class ExactLearner final : public ShapedLearner {
 public:
  explicit ExactLearner(const ExactRecipe& recipe) : recipe_(recipe) {}

  double work(const MemberTask& task) const override;
  std::unique_ptr<Member> train(const MemberTask& task, ThreadPool& pool) const override {
    return std::make_unique<ExactMember>(recipe_, task, pool);
  }
  void finish(Copies& copies, const Examples& examples, ThreadPool& pool) const override;

 private:
  ExactRecipe recipe_;
};

}  // namespace askance
