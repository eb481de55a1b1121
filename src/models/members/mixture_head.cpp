#include "models/members/mixture_head.h"

#include "compute/arithmetic.h"
#include "compute/network_rows.h"
#include "models/members/error_shape.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxSpikes = 8;
constexpr Index kMinTies = 5;
constexpr double kMinSpikeShare = 0.05;
constexpr double kSpikeVariance = 1e-8;
constexpr double kMinDeviation = 1e-3;
// Before the softplus of the five widths and of the shared scale.
template <class T>
constexpr T kWidthGains[] = {2, 2, 2, 2, 2, 3};

double before_softplus(double value) { return value + std::log(-std::expm1(-value)); }

}  // namespace

template <class T>
MixtureHead<T>::MixtureHead(std::span<const T> targets) {
  std::vector<T> sorted(targets.begin(), targets.end());
  std::sort(sorted.begin(), sorted.end());
  const auto n = static_cast<double>(sorted.size());
  std::vector<std::pair<double, T>> spikes;  // share and value
  for (auto first = sorted.begin(), end = first; first != sorted.end(); first = end) {
    end = std::upper_bound(first, sorted.end(), *first);
    const double share = static_cast<double>(end - first) / n;
    if (share >= kMinSpikeShare && end - first >= kMinTies) spikes.emplace_back(share, *first);
  }
  std::sort(spikes.begin(), spikes.end(), std::greater());
  spikes.resize(std::min<size_t>(spikes.size(), kMaxSpikes));

  offsets_ = Matrix<T>(3, kFree + std::ssize(spikes));
  double rest = 1;
  for (Index s = 0; s < std::ssize(spikes); ++s) {
    offsets_[0][kFree + s] = static_cast<T>(std::log(spikes[s].first));
    offsets_[1][kFree + s] = spikes[s].second;
    rest -= spikes[s].first;
  }
  // The Gaussians start as the other targets' own distribution, so its modes are sharp even if
  // training stops early.
  std::vector<double> others;
  std::ranges::copy_if(sorted, std::back_inserter(others), [&](T y) {
    return std::ranges::find(spikes, y, &std::pair<double, T>::second) == spikes.end();
  });
  const Matrix<double> modes = fit_modes(others, kFree);
  for (Index c = 0; c < kFree; ++c) {
    offsets_[0][c] = static_cast<T>(std::log(std::max(rest, 0.05) * modes[0][c]));
    offsets_[1][c] = static_cast<T>(modes[1][c]);
    offsets_[2][c] = static_cast<T>(before_softplus(std::sqrt(modes[2][c])));
  }
}

template <class T>
typename MixtureHead<T>::Trace MixtureHead<T>::forward(In<T> outputs, In<T> extra_variance) const {
  const Index n = outputs.cols;
  const Trace trace{{scratch<T>(components(), n), scratch_zeros<T>(components(), n),
                     scratch_filled<T>(components(), n, static_cast<T>(kSpikeVariance))},
                    scratch<T>(kFree, n),
                    scratch<T>(kFree + 1, n),
                    scratch<T>(kFree + 1, n),
                    scratch<T>(kFree, n)};
  const auto [weights, means, variances] = trace.mixture;
  const In<T> scale = trace.widths.row(kFree).repeated(kFree);
  AffineRows<T>{weights, outputs.top(components()), nullptr, offsets_[0]}.run();
  SoftmaxColumns<T>{weights}.run();
  AffineRows<T>{trace.widths, outputs.row_range(components(), kFree + 1), kWidthGains<T>}.run();
  T shifts[kFree + 1];
  std::copy_n(offsets_[2], kFree, shifts);
  shifts[kFree] = static_cast<T>(before_softplus(1));
  Activate<T>{trace.widths, trace.slopes, shifts, Activation::kSoftplus}.run();
  AffineRows<T>{means, means, nullptr, offsets_[1]}.run();
  Combine<T>{trace.places, outputs.row_range(components() + kFree + 1, kFree)}.run();
  add(trace.places, means.top(kFree));
  copy(means.top(kFree), outputs.row(outputs.rows - 1).repeated(kFree));
  Hadamard<T>{means.top(kFree), trace.places, scale, 1, true}.run();
  fill(trace.deviations, static_cast<T>(kMinDeviation));
  Hadamard<T>{trace.deviations, trace.widths.top(kFree), scale, 1, true}.run();
  Hadamard<T>{variances.top(kFree), trace.deviations, trace.deviations}.run();
  add(variances.top(kFree), extra_variance.repeated(kFree));
  return trace;
}

template <class T>
View<T> MixtureHead<T>::backward(const Trace& trace, const Mixture<T>& adjoint,
                                 View<T> d_extra_variance) const {
  const View<T> d_outputs = scratch<T>(outputs(), adjoint.cols());
  const View<T> d_logits = d_outputs.top(components());
  const View<T> mean_pull = scratch<T>(1, adjoint.cols());
  Hadamard<T>{d_logits, trace.mixture.weights, adjoint.weights}.run();
  ColumnDots<T>{mean_pull[0], d_logits}.run();
  Hadamard<T>{d_logits, trace.mixture.weights, mean_pull.repeated(components()), -1, true}.run();

  const In<T> scale = trace.widths.row(kFree).repeated(kFree);
  const View<T> d_means = adjoint.means.top(kFree);
  const View<T> d_widths = d_outputs.row_range(components(), kFree + 1);
  const View<T> d_deviations = scratch_like(trace.deviations);
  Hadamard<T>{d_deviations, adjoint.variances.top(kFree), trace.deviations, 2}.run();
  Hadamard<T>{d_widths.top(kFree), d_deviations, scale}.run();
  ColumnDots<T>{d_widths[kFree], d_deviations, trace.widths.top(kFree)}.run();
  ColumnDots<T>{d_widths[kFree], d_means, trace.places, 1, true}.run();
  Hadamard<T>{d_widths, d_widths, trace.slopes}.run();
  AffineRows<T>{d_widths, d_widths, kWidthGains<T>}.run();
  Hadamard<T>{d_outputs.row_range(components() + kFree + 1, kFree), d_means, scale}.run();
  ColumnDots<T>{d_outputs[d_outputs.rows - 1], d_means}.run();
  ColumnDots<T>{d_extra_variance[0], adjoint.variances.top(kFree)}.run();
  return d_outputs;
}

template <class T>
void MixtureHead<T>::serialize(const Node& node) {
  node.tensor("offsets", offsets_, 3);
  require_between("the number of a member's components", components(), kFree, kFree + kMaxSpikes);
}

template class MixtureHead<float>;
template class MixtureHead<double>;

}  // namespace askance
