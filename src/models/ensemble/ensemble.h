#pragma once

#include "models/regressor/recipe.h"
#include "models/relation.h"

namespace askance {

const std::vector<std::string>& member_names();

// One to load into.
std::unique_ptr<Member> blank_member(MemberKind kind);

// Copies of one kind of member, each trained with other rows held out.
struct Family {
  MemberKind kind = MemberKind::kSharp;
  ByRelation<double> weights{};
  double validation_crps = 0;
  Copies copies;

  bool has_weight() const { return std::ranges::max(weights) > 0; }
};

// The weighted mixture of a Regressor's members.
class Ensemble {
 public:
  Ensemble() = default;
  explicit Ensemble(std::vector<Family> families) : families_(std::move(families)) {}

  Index components() const;
  Index stored_rows() const;
  // Without `relations`, every row is like the training rows.
  void predict(const Inputs<float>& inputs, std::span<const Relation> relations,
               const Prediction& out) const;
  std::vector<MemberSummary> summary() const;
  void serialize(const Node& node, const InputShape& shape, ThreadPool& pool);

 private:
  std::vector<Family> families_;
};

}  // namespace askance
