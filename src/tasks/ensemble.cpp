#include "tasks/ensemble.h"

#include "compute/arithmetic.h"
#include "models/members/deep_gp_member.h"
#include "models/members/deep_kernel_member.h"
#include "models/members/exact_member.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxCopies = 32;
constexpr Index kMemberTile = 64;

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"deep kernel, sharp", "deep kernel, smooth",
                                                 "deep kernel, dropout", "exact GP",
                                                 "latent-variable deep GP"};
  return names;
}

}  // namespace

std::unique_ptr<Member> blank_member(MemberKind kind) {
  if (kind == MemberKind::kExact) return std::make_unique<ExactMember>();
  if (kind == MemberKind::kDeepGp) return std::make_unique<DeepGpMember>();
  return std::make_unique<DeepKernelMember>();
}

Ensemble::Ensemble(std::vector<Family> families) : families_(std::move(families)) {
  for (Family& family : families_) {
    if (family.weight == 0) family.copies.clear();
  }
}

Index Ensemble::components() const {
  Index count = 0;
  for (const Family& family : families_) {
    for (const auto& copy : family.copies) count += copy->components();
  }
  return count;
}

// The model's own variance is the members' own, and that of their means.
void Ensemble::predict(In<float> u, const Prediction& out) const {
  const ScratchScope scope;
  const View<double> sums =
      scratch_zeros<double>(2, u.cols);  // of the means, and of the second moments
  const View<double> own = scratch<double>(1, u.cols);
  Index first = 0;
  for (const Family& family : families_) {
    for (const auto& copy : family.copies) {
      const ScratchScope member_scope;
      const double weight = family.weight / static_cast<double>(family.copies.size());
      const Mixture<double> part = out.mixture.row_range(first, copy->components());
      for (Index done = 0; done < u.cols; done += kMemberTile) {
        const Index count = std::min(kMemberTile, u.cols - done);
        const auto tile = [&](View<double> all) { return all.col_range(done, count); };
        copy->predict(
            u.col_range(done, count),
            {{tile(part.weights), tile(part.means), tile(part.variances)}, own[0] + done});
      }
      const View<double> mean = moments(part).row(0);
      Hadamard<double>{own, mean, mean, 1, true}.run();
      add(sums.row(0), mean, weight);
      add(sums.row(1), own, weight);
      rescale(part.weights, weight);
      first += part.components();
    }
  }
  // Weights in float add up to one only roughly.
  ColumnDots<double>{own[0], out.mixture.weights}.run();
  for (Index i = 0; i < u.cols; ++i) {
    own[0][i] = 1 / own[0][i];
    out.model_variance[i] = std::max(sums[1][i] - sums[0][i] * sums[0][i], 0.0);
  }
  Hadamard<double>{out.mixture.weights, out.mixture.weights, own.repeated(first)}.run();
}

std::vector<MemberSummary> Ensemble::summary() const {
  std::vector<MemberSummary> members;
  members.reserve(families_.size());
  for (const Family& family : families_) {
    members.push_back(
        {kind_names()[static_cast<size_t>(family.kind)], family.weight, family.validation_crps});
  }
  return members;
}

void Ensemble::serialize(const Node& node, Index features, ThreadPool& pool) {
  Index exact = 0;
  node.list("families", families_, std::ssize(kind_names()), [&](const Node& item, Family& family) {
    item.choice("kind", family.kind, kind_names());
    item.bounded("weight", family.weight, 0, 1);
    item.field("validation_crps", family.validation_crps);
    item.list("copies", family.copies, kMaxCopies,
              [&](const Node& part, std::unique_ptr<Member>& member) {
                // Its factor is far larger than its part of the file.
                require(family.kind != MemberKind::kExact || ++exact == 1,
                        "the model file is damaged: it has several exact GPs");
                if (part.loading()) member = blank_member(family.kind);
                member->serialize(part, features, pool);
              });
  });
  require(components() > 0, "the model file is damaged: its mixture is empty");
}

}  // namespace askance
