#pragma once

#include "gp/whitening.h"
#include "models/members/bins.h"
#include "models/members/member.h"
#include "models/members/mixture_head.h"
#include "nn/embedding.h"
#include "nn/network.h"
#include "train/objective.h"

namespace askance {

// The part of a recipe that a trained model keeps.
struct DeepKernelArchitecture {
  Index layers = 4;
  Index units = 64;
  // Outputs of each feature's piecewise-linear embedding, which makes room for steps. Zero has
  // none.
  Index bin_width = 4;
  // Of the vector of a level or a word: enough for it to change several other columns' effects.
  Index token_width = 8;
  // The network's outputs, and the inducing points of the GP on them.
  Index learned_features = 16;
  Index inducing_points = 64;
  double jitter = 1e-3;  // large enough for float

  void serialize(const Node& node);
};

struct DeepKernelRecipe {
  DeepKernelArchitecture architecture;
  Index bins = 32;
  // Enough for two modes with a tail each, and a spare.
  Index gaussians = 5;
  // The starting size of the bins' embeddings, and their rate over that of the rest. Both make the
  // function rougher.
  double bin_deviation = 0.2;
  double bin_gain = 1;
  // A level's vector sees few rows in each step, so it moves faster, and decays so that a rare one
  // stays near that of an unseen level.
  double token_gain = 2;
  double token_decay = 0.3;
  double decay = 0;
  double dropout = 0;
  // The share of the levels that is hidden in each step, so that "unseen" is learned too.
  double hidden_share = 0.05;
  Index steps = 0;
  Index batch = 128;
  double rate = 0.006;
};

// What a deep-kernel GP takes from its rows before it trains.
template <class T>
struct DeepKernelLayout {
  DeepKernelLayout() = default;
  // A feature whose gain is zero is not used.
  DeepKernelLayout(const DeepKernelRecipe& recipe, const Fold<T>& fold,
                   std::span<const double> gains, std::span<const double> spikes);

  void serialize(const Node& node, const InputShape& shape);

  DeepKernelRecipe recipe;
  std::vector<Index> inputs;
  std::vector<TokenColumn> tokens;
  Bins<T> bins;
  MixtureHead<T> head;
};

// A sparse GP on learned features, whose outputs are the parameters of a mixture:
//   e_j = T_j shares(u_j),    h = network(s_j u_j, s_j e_j, the vectors of the tokens),
//   a = L^-1 k(Z, (h, u)),    mixture = head(m a + b |a|^2, sigma^2 (1 - |a|^2)).
// b learns what all rows share before the network can overfit. The kernel sees u as well as h, so a
// row far from the data gets the broad mixture whatever the network makes of it. The objective is
// -log(mean CRPS) + 0.1 mean log-density, where the mean CRPS in the first term's derivative is a
// running average, so that tiles stay independent.
template <class T>
class DeepKernelGp final : public Objective<T> {
 public:
  struct Trace {
    View<T> u;
    View<T> shares;    // room for one feature's
    View<T> features;  // u, then the embeddings, before their gains
    typename Network<T>::Trace body;
    typename Whitening<T>::Trace gp;
    View<T> explained;  // |a|^2
    View<T> model_variance;
    typename MixtureHead<T>::Trace head;
  };

  explicit DeepKernelGp(DeepKernelLayout<T> layout);

  // The fold must outlive training.
  void initialise(const Fold<T>* fold, std::span<const double> gains, Random random);
  DeepKernelLayout<T>& layout() { return layout_; }
  Index components() const { return layout_.head.components(); }
  // Dropout applies only when `random` is given.
  Trace forward(const Inputs<T>& in, std::optional<Random> random = {}) const;

  Parameters<T>& parameters() override { return parameters_; }
  Index rows() const override { return std::ssize(fold_->training); }
  Index tile_rows() const override { return 64; }
  bool prepare(ThreadPool& pool) override { return gp_.prepare(pool); }
  double accumulate(const Tile& tile, const Tensors<T>& gradient) const override;
  double finish(ThreadPool& pool, const Tensors<T>& gradient) override;
  void update(Index step, double rate_scale, const Tensors<T>& gradient) override;

 private:
  friend class FrozenDeepKernel;

  Index inputs() const { return std::ssize(layout_.inputs); }
  const DeepKernelArchitecture& architecture() const { return layout_.recipe.architecture; }
  Index embedded() const { return embeddings_.rows > 0 ? inputs() : 0; }
  View<T> embedding(View<T> all, Index j) const;
  Trace run_body(const Inputs<T>& in, std::optional<Random> random) const;
  View<T> gains_by_row() const;
  // Completes a trace that has its `explained`, from m a, which it overwrites.
  void read_out(Trace& trace, View<T> outputs) const;

  DeepKernelLayout<T> layout_;
  Parameters<T> parameters_;
  Slot gains_, embeddings_;
  Embedding<T> tokens_;
  Network<T> body_;
  Whitening<T> gp_;
  Slot values_, baseline_, log_sigma_, score_sum_;
  double mean_score_ = 0.5;
  const Fold<T>* fold_ = nullptr;
};

}  // namespace askance
