#pragma once

#include "nn/network.h"
#include "train/objective.h"
#include "train/row_store.h"

namespace askance {

// A network whose output is a z-score. It maximises minus the deviation loss,
//   |score| for an unlabelled row,    max(0, 5 - score) for a known anomaly,
// on batches that are half of each.
template <class T>
class DeviationNetwork final : public Objective<T> {
 public:
  DeviationNetwork(Index features, const std::vector<Index>& hidden);

  // Each row is (x, label). The store must outlive training.
  void initialise(const RowStore<T>* rows, Random random);
  View<T> score(In<T> x) const { return network_.forward(x).output; }

  Parameters<T>& parameters() override { return parameters_; }
  Index rows() const override { return std::ssize(unlabelled_); }
  Index tile_rows() const override { return 128; }
  bool prepare(ThreadPool& /*pool*/) override { return true; }
  double accumulate(const Tile& tile, const Tensors<T>& gradient) const override;
  double finish(ThreadPool& /*pool*/, const Tensors<T>& /*gradient*/) override { return 0; }

 private:
  Parameters<T> parameters_;
  Network<T> network_;
  const RowStore<T>* rows_ = nullptr;
  std::vector<Index> unlabelled_;
  std::vector<Index> anomalies_;
};

}  // namespace askance
