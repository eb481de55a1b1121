#pragma once

#include "models/inputs/fold.h"
#include "models/members/bins.h"
#include "nn/embedding.h"
#include "nn/network.h"
#include "train/objective.h"

namespace askance {

struct ClassNetworkRecipe {
  // Without hidden layers it is a logistic regression.
  Index layers = 0;
  Index units = 64;
  Index embedding_width = 0;

  // The rest only matter to training.
  double dropout = 0;
  double decay = 0;
  // The share of levels that are hidden, so that the network learns what an unseen one means.
  double hidden_levels = 0.05;

  void serialize(const Node& node);
};

// logits = network(features, their ranks, embeddings of the tokens). The objective is the weighted
// mean of the labels' log-chances. Ranks spread out the bulk of a skewed number, which its outliers
// would squeeze into a point.
template <class T>
class ClassNetwork final : public Objective<T> {
 public:
  ClassNetwork(const ClassNetworkRecipe& recipe, const InputShape& shape, Bins<T> bins);

  // The quantile bins that a fold's ranks are measured in.
  static Bins<T> bins_of(const Fold<T>& fold);
  Bins<T>& bins() { return bins_; }

  // Starts from the classes' shares, whatever the row. The fold must outlive training.
  void initialise(const Fold<T>* fold, std::span<const double> class_shares, Random random);
  // The logits are the trace's output, (classes, n). Dropout applies only when `random` is given.
  typename Network<T>::Trace forward(const Inputs<T>& inputs,
                                     std::optional<Random> random = {}) const;

  Parameters<T>& parameters() override { return parameters_; }
  Index rows() const override { return std::ssize(fold_->training); }
  Index tile_rows() const override { return 128; }
  bool prepare(ThreadPool& /*pool*/) override { return true; }
  double accumulate(const Tile& tile, const Tensors<T>& gradient) const override;
  double finish(ThreadPool& /*pool*/, const Tensors<T>& /*gradient*/) override { return 0; }

 private:
  ClassNetworkRecipe recipe_;
  Bins<T> bins_;
  std::vector<Index> ranked_;  // the features that have more than a few values
  Parameters<T> parameters_;
  Embedding<T> embedding_;
  Network<T> body_;
  const Fold<T>* fold_ = nullptr;
};

}  // namespace askance
