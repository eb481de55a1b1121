#include "models/members/mixture_head.h"

#include "compute/arithmetic.h"
#include "compute/network_rows.h"
#include "models/members/error_shape.h"
#include "models/prediction.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxLoadedComponents = 128;
// In the starting mixture, the Gaussians keep this weight however many targets lie on spikes.
constexpr double kMinFreeShare = 0.05;

double before_softplus(double value) { return value + std::log(-std::expm1(-value)); }

}  // namespace

template <class T>
MixtureHead<T>::MixtureHead(std::span<const T> targets, std::span<const double> spikes,
                            Index gaussians)
    : free_(gaussians),
      width_gains_(1, gaussians + 1),
      offsets_(3, gaussians + std::ssize(spikes)) {
  fill<T>(width_gains_, 2);
  width_gains_[0][free_] = 3;
  std::vector<double> others(targets.begin(), targets.end());
  std::ranges::sort(others);
  const auto n = static_cast<double>(others.size());
  for (Index s = 0; s < std::ssize(spikes); ++s) {
    const auto ties = static_cast<double>(
        std::erase_if(others, [&](double y) { return std::abs(y - spikes[s]) < kSpikeDeviation; }));
    offsets_[0][free_ + s] = static_cast<T>(std::log(std::max(ties, 0.5) / n));
    offsets_[1][free_ + s] = static_cast<T>(spikes[s]);
  }
  // The Gaussians start as the other targets' own distribution, so its modes are sharp even if
  // training stops early.
  const double rest = static_cast<double>(others.size()) / n;
  const Matrix<double> modes = fit_modes(others, free_);
  for (Index c = 0; c < free_; ++c) {
    offsets_[0][c] = static_cast<T>(std::log(std::max(rest, kMinFreeShare) * modes[0][c]));
    offsets_[1][c] = static_cast<T>(modes[1][c]);
    offsets_[2][c] = static_cast<T>(before_softplus(std::sqrt(modes[2][c])));
  }
}

template <class T>
typename MixtureHead<T>::Trace MixtureHead<T>::forward(In<T> outputs, In<T> extra_variance) const {
  const Index n = outputs.cols;
  const Trace trace{{scratch<T>(components(), n), scratch_zeros<T>(components(), n),
                     scratch_filled<T>(components(), n, static_cast<T>(kSpikeVariance))},
                    scratch<T>(free_, n),
                    scratch<T>(free_ + 1, n),
                    scratch<T>(free_ + 1, n),
                    scratch<T>(free_, n)};
  const auto [weights, means, variances] = trace.mixture;
  const In<T> scale = trace.widths.row(free_).repeated(free_);
  AffineRows<T>{weights, outputs.top(components()), nullptr, offsets_[0]}.run();
  SoftmaxColumns<T>{weights}.run();
  AffineRows<T>{trace.widths, outputs.row_range(components(), free_ + 1), width_gains_[0]}.run();
  T* shifts = scratch<T>(1, free_ + 1)[0];
  std::copy_n(offsets_[2], free_, shifts);
  shifts[free_] = static_cast<T>(before_softplus(1));
  Activate<T>{trace.widths, trace.slopes, shifts, Activation::kSoftplus}.run();
  AffineRows<T>{means, means, nullptr, offsets_[1]}.run();
  Combine<T>{trace.places, outputs.row_range(components() + free_ + 1, free_)}.run();
  add(trace.places, means.top(free_));
  copy(means.top(free_), outputs.row(outputs.rows - 1).repeated(free_));
  Hadamard<T>{means.top(free_), trace.places, scale, 1, true}.run();
  fill(trace.deviations, static_cast<T>(min_deviation_));
  Hadamard<T>{trace.deviations, trace.widths.top(free_), scale, 1, true}.run();
  Hadamard<T>{variances.top(free_), trace.deviations, trace.deviations}.run();
  add(variances.top(free_), extra_variance.repeated(free_));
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

  const In<T> scale = trace.widths.row(free_).repeated(free_);
  const View<T> d_means = adjoint.means.top(free_);
  const View<T> d_widths = d_outputs.row_range(components(), free_ + 1);
  const View<T> d_deviations = scratch_like(trace.deviations);
  Hadamard<T>{d_deviations, adjoint.variances.top(free_), trace.deviations, 2}.run();
  Hadamard<T>{d_widths.top(free_), d_deviations, scale}.run();
  ColumnDots<T>{d_widths[free_], d_deviations, trace.widths.top(free_)}.run();
  ColumnDots<T>{d_widths[free_], d_means, trace.places, 1, true}.run();
  Hadamard<T>{d_widths, d_widths, trace.slopes}.run();
  AffineRows<T>{d_widths, d_widths, width_gains_[0]}.run();
  Hadamard<T>{d_outputs.row_range(components() + free_ + 1, free_), d_means, scale}.run();
  ColumnDots<T>{d_outputs[d_outputs.rows - 1], d_means}.run();
  ColumnDots<T>{d_extra_variance[0], adjoint.variances.top(free_)}.run();
  return d_outputs;
}

template <class T>
void MixtureHead<T>::serialize(const Node& node) {
  node.tensor("offsets", offsets_, 3);
  require_between("the number of a member's components", components(), 1, kMaxLoadedComponents);
  node.bounded("gaussians", free_, 1, components());
  node.bounded("min_deviation", min_deviation_, 1e-6, 1);
  node.tensor("width_gains", width_gains_, 1, free_ + 1);
}

template class MixtureHead<float>;
template class MixtureHead<double>;

}  // namespace askance
