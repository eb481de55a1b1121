#include "models/members/bins.h"

#include "compute/arithmetic.h"
#include "compute/kernel_rows.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxBins = 256;
// Features have about unit variance, so a narrower bin is a tie with rounding.
constexpr double kNarrowest = 1e-5;

}  // namespace

template <class T>
Bins<T>::Bins(In<T> sample, Index most)
    : counts_(sample.rows), edges_(sample.rows, most + 1), centres_(sample.rows, most) {
  std::vector<T> sorted;
  for (Index f = 0; f < sample.rows; ++f) {
    sorted.assign(sample[f], sample[f] + sample.cols);
    std::sort(sorted.begin(), sorted.end());
    edges_[f][0] = sorted[0];
    for (Index k = 1; k <= most; ++k) {
      const T edge = sorted[k * (sample.cols - 1) / most];
      if (edge - edges_[f][counts_[f]] > kNarrowest) edges_[f][++counts_[f]] = edge;
    }
    const ScratchScope scope;
    AddRowDots<T>{centres_[f],
                  shares(scratch<T>(most, sample.cols), f, sample[f]),
                  {},
                  1 / static_cast<T>(sample.cols)}
        .run();
  }
}

template <class T>
View<T> Bins<T>::shares(View<T> out, Index f, const T* values) const {
  BinShares<T>{out.top(count(f)), values, edges_[f], centres_[f]}.run();
  return out.top(count(f));
}

template <class T>
void Bins<T>::serialize(const Node& node, Index features) {
  node.field("counts", counts_);
  node.tensor("centres", centres_, features);
  node.tensor("edges", edges_, features, most() + 1);
  require(
      std::ssize(counts_) == features && most() <= kMaxBins &&
          std::ranges::all_of(counts_, [&](Index count) { return count >= 0 && count <= most(); }),
      "the model file is damaged: its bins do not add up");
}

template class Bins<float>;
template class Bins<double>;

}  // namespace askance
