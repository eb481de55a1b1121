#pragma once

#include "compute/thread_pool.h"
#include "models/inputs/fold.h"
#include "models/prediction.h"

namespace askance {

// What held-out rows decide by; lower is better. The CRPS alone hardly tells sharp modes from
// blurred ones, and the floor keeps one outlier from deciding.
inline constexpr double kDensityWeight = 0.2;
inline constexpr double kMinLogDensity = -8;
inline double held_out_loss(double mean_crps, std::span<const double> log_densities) {
  double sum = 0;
  for (const double value : log_densities) sum += std::max(value, kMinLogDensity);
  return std::log(std::max(mean_crps, 1e-30)) -
         kDensityWeight * sum / static_cast<double>(log_densities.size());
}

// One model in a Regressor's mixture.
class Member {
 public:
  virtual ~Member() = default;

  virtual Index components() const = 0;
  virtual void predict(const Inputs<float>& inputs, const Prediction& out) const = 0;
  virtual void serialize(const Node& node, const InputShape& shape, ThreadPool& pool) = 0;
  // How many training rows could be read back from it.
  virtual Index stored_rows() const { return 0; }
  // How much the target varies along each feature, over a sample. Empty if it cannot tell.
  virtual std::vector<double> relevances(In<float> /*features*/) const { return {}; }
};

// Copies of one kind of member, each trained on another fold.
using Copies = std::vector<std::unique_ptr<Member>>;

// Where the target's point masses lie, in standardised units.
struct Spikes {
  std::vector<double> all;
  // Those that rounding a smooth prediction to the target's lattice would not account for.
  std::vector<double> isolated;
};

// What one copy is trained from.
struct MemberTask {
  const Fold<float>& fold;
  // The rows as all folds share them, without target encodings.
  const RowStore<float>& shared_rows;
  const Spikes& spikes;
  // How much of each feature a network starts with. Zero drops one.
  std::span<const double> gains;
  // The share of its usual training that the copy gets.
  double budget;
  Random random;
};

// Makes the members of one kind. It is all that the ensemble knows of them.
class Learner {
 public:
  virtual ~Learner() = default;

  // In the unit of ThreadPool::expect.
  virtual double work(const MemberTask& task) const = 0;
  virtual std::unique_ptr<Member> train(const MemberTask& task, ThreadPool& pool) const = 0;
  // For each fold, the storage of its copy's Prediction of its tested rows. The first `ordinary`
  // folds are those of cross-validation.
  virtual std::vector<Matrix<double>> predict_tested(Copies& copies,
                                                     std::span<const Fold<float>> folds,
                                                     Index ordinary, ThreadPool& pool) const;
  // Turns the copies of cross-validation into those that the model keeps.
  virtual void finish(Copies& /*copies*/, const Examples& /*examples*/,
                      ThreadPool& /*pool*/) const {}
};

// Calls task(gathered rows, position of the first) on each tile of the given rows.
template <class Task>
void for_gathered(const Fold<float>& fold, std::span<const Index> rows, const Task& task) {
  constexpr Index kTile = 128;
  for (Index first = 0; first < std::ssize(rows); first += kTile) {
    const ScratchScope scope;
    task(fold.rows->gather(rows.subspan(first, std::min(kTile, std::ssize(rows) - first))), first);
  }
}

}  // namespace askance
