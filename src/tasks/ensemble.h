#pragma once

#include <memory>

#include "askance/regressor.h"
#include "models/members/member.h"

namespace askance {

enum class MemberKind { kSharp, kSmooth, kDropout, kExact, kDeepGp };

// One to load into.
std::unique_ptr<Member> blank_member(MemberKind kind);

// Copies of one kind of member, each trained with other rows held out.
struct Family {
  MemberKind kind = MemberKind::kSharp;
  double weight = 0;
  double validation_crps = 0;
  std::vector<std::unique_ptr<Member>> copies;
};

// The weighted mixture of a Regressor's members.
class Ensemble {
 public:
  Ensemble() = default;
  // Drops the families that have no weight.
  explicit Ensemble(std::vector<Family> families);

  Index components() const;
  void predict(In<float> u, const Prediction& out) const;
  std::vector<MemberSummary> summary() const;
  void serialize(const Node& node, Index features, ThreadPool& pool);

 private:
  std::vector<Family> families_;
};

}  // namespace askance
