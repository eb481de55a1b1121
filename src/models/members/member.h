#pragma once

#include "compute/random.h"
#include "compute/thread_pool.h"
#include "models/prediction.h"
#include "train/row_store.h"

namespace askance {

class Node;

// What a member trains on. Each row of the store is (scaled features, standardised target, spare).
template <class T>
struct Fold {
  const RowStore<T>* rows = nullptr;
  std::vector<Index> training;  // in random order
  std::vector<Index> validation;

  Index features() const { return rows->width() - 2; }
  // The first training rows, (features + 2, at most `most`), in scratch memory.
  View<T> sample(Index most) const {
    return rows->gather(std::span(training).first(std::min<size_t>(most, training.size())));
  }
  // The training rows at these positions.
  View<T> gather(std::span<const Index> positions) const {
    const std::span<Index> picks = scratch_records<Index>(positions.size());
    std::ranges::transform(positions, picks.begin(),
                           [&](Index position) { return training[position]; });
    return rows->gather(picks);
  }
};

// What held-out rows decide by; lower is better. The CRPS alone hardly tells sharp modes from
// blurred ones, and the floor keeps one outlier from deciding.
inline double held_out_loss(double mean_crps, std::span<const double> log_densities) {
  constexpr double kDensityWeight = 0.2;
  constexpr double kMinLogDensity = -8;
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
  // `u` is (scaled features, n).
  virtual void predict(In<float> u, const Prediction& out) const = 0;
  virtual void serialize(const Node& node, Index features, ThreadPool& pool) = 0;
};

}  // namespace askance
