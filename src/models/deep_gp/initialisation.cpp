// Where a DeepGpStack's parameters start.
#include "compute/arithmetic.h"
#include "gp/kmeans.h"
#include "gp/principal_axes.h"
#include "models/deep_gp/stack.h"

namespace askance {
namespace {

// With q(w)'s starting deviation, this gives the mean of w the rest of the prior's unit variance.
constexpr double kResidualWeight = 0.7;

template <class Entries>
const Slot& slot_named(const Entries& entries, const std::string& name) {
  return std::ranges::find(entries, name, &Entries::value_type::name)->slot;
}

template <class T>
void copy_if_same_shape(View<T> out, In<T> in) {
  if (out.rows == in.rows && out.cols == in.cols) copy(out, in);
}

}  // namespace

// Inducing points come from k-means, and the mixing from the principal axes of x.
template <class T>
void DeepGpStack<T>::initialise(In<float> sample, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  parameters_.allocate();
  const Matrix<float> centres = kmeans(sample, recipe_.points, 10, random.fork(0), pool).centres;
  for (const Kernel<T>* kernel : kernels()) {
    fill_normal(kernel->points(), random.fork(1));
    for (Index m = 0; m < centres.rows; ++m)
      std::copy_n(centres[m], features_, kernel->points()[m]);
    // The additive kernel takes no distance over several inputs.
    const Index summed = recipe_.kernel == KernelFamily::kAdditive ? 1 : kernel->features();
    fill(kernel->log_lengths(), static_cast<T>(std::log(recipe_.lengthscale * std::sqrt(summed))));
  }
  const Matrix<double> axes = principal_axes(sample, recipe_.width).axes;
  for (Index i = 0; i < std::ssize(hidden_); ++i) {
    const auto* inner = std::get_if<InnerLayer<T>>(&hidden_[i]);
    if (inner == nullptr) {
      std::get<LatentLayer<T>>(hidden_[i])
          .initialise(random.fork(2 + i), recipe_.latent_deviation,
                      recipe_.reads_residual ? kResidualWeight : 0);
      continue;
    }
    inner->set_deviation(recipe_.inner_deviation);
    // A GP whose row of the mixing is zero would never start to learn.
    if (recipe_.mixing_learning.gain > 0)
      fill_normal(inner->mixing().row_range(axes.rows, recipe_.width - axes.rows),
                  random.fork(2 + i), 0.1);
    Narrow<T>{inner->mixing().top(axes.rows).left(features_), axes}.run();
  }
  last_.set_signal(recipe_.signal);
  last_.reset(recipe_.noise);
}

template <class T>
void DeepGpStack<T>::start_from(const StartingValues& start) {
  for (const Kernel<T>* kernel : kernels()) {
    if (start.points) Narrow<T>{kernel->points().left(features_), start.points}.run();
    std::ranges::transform(start.lengthscales, kernel->log_lengths()[0],
                           [](double length) { return static_cast<T>(std::log(length)); });
  }
  if (start.noise) last_.set_noise(*start.noise);
}

template <class T>
void DeepGpStack<T>::continue_from(const DeepGpStack& earlier) {
  const Parameters<T>& source = earlier.parameters_;
  for (const auto& [name, slot, learning] : parameters_.entries()) {
    if (recipe_.points_on_rows && name.ends_with("points")) continue;
    copy_if_same_shape(parameters_[slot], source[slot_named(source.entries(), name)]);
  }
  if (recipe_.points == earlier.recipe_.points)
    copy(parameters_.wide_learned(), source.wide_learned());
}

template <class T>
void DeepGpStack<T>::inherit(const DeepGpStack& plain) {
  for (const auto& source : plain.parameters_.entries()) {
    copy(parameters_[slot_named(parameters_.entries(), source.name)].left(source.slot.cols),
         plain.parameters_[source.slot]);
  }
  // Left as it was, the noise would explain every residual, and w could stay unused.
  if (recipe_.noise_learning.gain > 0) last_.set_noise(0.1 * plain.last_.noise());
  const View<T> lengths = last_.whitening().kernel().log_lengths();
  fill(lengths.col_range(features_, lengths.cols - features_), 0);
}

#define ASKANCE_INSTANTIATE(T)                                              \
  template void DeepGpStack<T>::initialise(In<float>, Random, ThreadPool&); \
  template void DeepGpStack<T>::start_from(const StartingValues&);          \
  template void DeepGpStack<T>::continue_from(const DeepGpStack&);          \
  template void DeepGpStack<T>::inherit(const DeepGpStack&)
ASKANCE_INSTANTIATE(float);
ASKANCE_INSTANTIATE(double);

}  // namespace askance
