#include "models/ensemble/ensemble.h"

#include "compute/arithmetic.h"
#include "models/members/deep_gp_member.h"
#include "models/members/deep_kernel_member.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxLoadedCopies = 32;
constexpr Index kMemberTile = 64;

}  // namespace

const std::vector<std::string>& member_names() {
  static const std::vector<std::string> names = {"deep kernel, sharp",      "deep kernel, smooth",
                                                 "deep kernel, dropout",    "exact GP",
                                                 "latent-variable deep GP", "boosted trees"};
  return names;
}

std::unique_ptr<Member> blank_member(MemberKind kind) {
  if (kind == MemberKind::kExact) return std::make_unique<ExactMember>();
  if (kind == MemberKind::kDeepGp) return std::make_unique<DeepGpMember>();
  if (kind == MemberKind::kBoosted) return std::make_unique<BoostedMember>();
  return std::make_unique<DeepKernelMember>();
}

Index Ensemble::components() const {
  Index count = 0;
  for (const Family& family : families_) {
    for (const auto& copy : family.copies) count += copy->components();
  }
  return count;
}

Index Ensemble::stored_rows() const {
  Index count = 0;
  for (const Family& family : families_) {
    for (const auto& copy : family.copies) count += copy->stored_rows();
  }
  return count;
}

// The model's own variance is the members' own, and that of their means.
void Ensemble::predict(const Inputs<float>& inputs, std::span<const Relation> relations,
                       const Prediction& out) const {
  const ScratchScope scope;
  const Index n = inputs.cols();
  const View<double> sums = scratch_zeros<double>(2, n);  // of the means, and the second moments
  const View<double> own = scratch<double>(1, n);
  const View<double> weights = scratch<double>(1, n);
  Index first = 0;
  for (const Family& family : families_) {
    for (Index i = 0; i < n; ++i) {
      weights[0][i] = family.weights[relations.empty() ? Relation::kAlike : relations[i]] /
                      static_cast<double>(std::max<size_t>(family.copies.size(), 1));
    }
    for (const auto& copy : family.copies) {
      const ScratchScope member_scope;
      const Prediction part{out.mixture.row_range(first, copy->components()), own[0]};
      for (Index done = 0; done < n; done += kMemberTile) {
        const Index count = std::min(kMemberTile, n - done);
        copy->predict(inputs.col_range(done, count), part.col_range(done, count));
      }
      const View<double> mean = moments(part.mixture).row(0);
      Hadamard<double>{own, mean, mean, 1, true}.run();
      Hadamard<double>{sums.row(0), mean, weights, 1, true}.run();
      Hadamard<double>{sums.row(1), own, weights, 1, true}.run();
      const View<double> shares = part.mixture.weights;
      Hadamard<double>{shares, shares, weights.repeated(shares.rows)}.run();
      first += shares.rows;
    }
  }
  for (Index i = 0; i < n; ++i)
    out.model_variance[i] = std::max(sums[1][i] - sums[0][i] * sums[0][i], 0.0);
  // Weights in float add up to one only roughly.
  normalise_weights(out.mixture);
}

std::vector<MemberSummary> Ensemble::summary() const {
  std::vector<MemberSummary> members;
  members.reserve(families_.size());
  for (const Family& family : families_) {
    members.push_back({member_names()[static_cast<size_t>(family.kind)],
                       family.weights[Relation::kAlike], family.validation_crps});
  }
  return members;
}

void Ensemble::serialize(const Node& node, const InputShape& shape, ThreadPool& pool) {
  std::vector<MemberKind> kinds;
  node.list(
      "families", families_, std::ssize(member_names()), [&](const Node& item, Family& family) {
        item.choice("kind", family.kind, member_names());
        require(std::ranges::count(kinds, family.kind) == 0,
                "the model file is damaged: it has a kind of member twice");
        kinds.push_back(family.kind);
        for (const Relation relation : kRelations)
          item.child("weights").bounded(name_of(relation), family.weights[relation], 0, 1);
        item.field("validation_crps", family.validation_crps);
        // An exact GP's factor is far larger than its part of the file.
        item.list("copies", family.copies, family.kind == MemberKind::kExact ? 1 : kMaxLoadedCopies,
                  [&](const Node& part, std::unique_ptr<Member>& member) {
                    if (part.loading()) member = blank_member(family.kind);
                    member->serialize(part, shape, pool);
                  });
      });
  require(components() > 0, "the model file is damaged: its mixture is empty");
}

}  // namespace askance
