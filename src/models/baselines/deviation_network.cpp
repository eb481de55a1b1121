#include "models/baselines/deviation_network.h"

#include "compute/require.h"

namespace askance {
namespace {

constexpr double kMargin = 5;
constexpr double kDecay = 0.01;

}  // namespace

template <class T>
DeviationNetwork<T>::DeviationNetwork(Index features, const std::vector<Index>& hidden)
    : network_(parameters_, "network.",
               {.inputs = features,
                .hidden = hidden,
                .outputs = 1,
                .hidden_learning = {.decay = kDecay}}) {}

template <class T>
void DeviationNetwork<T>::initialise(const RowStore<T>* rows, Random random) {
  rows_ = rows;
  for (Index i = 0; i < rows->rows(); ++i)
    (rows->values()[i][rows->width() - 1] > 0 ? anomalies_ : unlabelled_).push_back(i);
  require(!anomalies_.empty() && !unlabelled_.empty(),
          "DevNet needs both known anomalies (1) and other rows (0)");
  parameters_.allocate();
  network_.initialise(random, 2, 1);
}

template <class T>
double DeviationNetwork<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  const std::span<Index> picks = scratch_records<Index>(tile.rows.size());
  Random random = tile.random.fork(tile.position);
  for (Index i = 0; i < tile.size(); ++i) {
    picks[i] =
        i % 2 == 0 ? unlabelled_[tile.rows[i]] : anomalies_[random.below(std::ssize(anomalies_))];
  }
  const auto trace = network_.forward(rows_->gather(picks).top(rows_->width() - 1));
  const T share = 1 / static_cast<T>(tile.batch);
  double loss = 0;
  for (Index i = 0; i < tile.size(); ++i) {
    T& score = trace.output[0][i];
    const double miss = i % 2 == 0 ? -score : std::max(0.0, kMargin - score);
    loss += std::abs(miss);
    score = miss == 0 ? 0 : std::copysign(share, static_cast<T>(miss));
  }
  network_.backward(trace, trace.output, gradient, false);
  return -share * loss;
}

template class DeviationNetwork<float>;
template class DeviationNetwork<double>;

}  // namespace askance
