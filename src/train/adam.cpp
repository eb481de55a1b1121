#include "train/adam.h"

#include <cmath>

#include "compute/arithmetic.h"
#include "compute/optimiser_rows.h"

namespace askance {
namespace {

constexpr Index kPieceEntries = 8192;
constexpr double kEpsilon = 1e-8;

}  // namespace

template <class T>
Adam<T>::Adam(const Parameters<T>& parameters, AdamSettings settings)
    : parameters_(parameters),
      settings_(settings),
      moments_(2, parameters.learned().cols),
      anchors_(parameters.learned()) {
  for (const auto& [name, slot, learning] : parameters.entries()) {
    if (learning.gain == 0) continue;
    if (learning.rotated) {
      // The slowest pieces go first.
      pieces_.insert(pieces_.begin(), {slot, learning, Rotation<T>(slot.rows, slot.cols)});
      continue;
    }
    // Padding has no gradient and stays zero, so a slot is updated as one long row.
    const Index size = slot.rows * slot.stride;
    for (Index first = 0; first < size; first += kPieceEntries) {
      const Index count = std::min(kPieceEntries, size - first);
      pieces_.push_back({{true, slot.offset + first, 1, count, count}, learning, std::nullopt});
    }
  }
}

template <class T>
void Adam<T>::forget_rotations() {
  for (Piece& piece : pieces_) {
    if (piece.rotation) piece.rotation.emplace(piece.slot.rows, piece.slot.cols);
  }
}

template <class T>
void Adam<T>::ascend(const Tensors<T>& gradient, Index step, double rate, ThreadPool& pool) {
  double gain = 1;
  if (settings_.largest_norm > 0) {
    gain = std::min(1.0,
                    settings_.largest_norm / std::sqrt(dot<T>(gradient.learned, gradient.learned)));
  }
  const double first_share = 1 - std::pow(settings_.first_decay, step + 1);
  const double second_share = std::sqrt(1 - std::pow(settings_.second_decay, step + 1));
  pool.for_each(std::ssize(pieces_), [&](Index i) {
    auto& [slot, learning, rotation] = pieces_[i];
    const double own_rate = rate * learning.gain;
    AdamUpdate<T> update{
        .values = parameters_[slot],
        .first = Tensors<T>{moments_.row(0)}[slot],
        .second = Tensors<T>{moments_.row(1)}[slot],
        .gradient = gradient[slot],
        .anchors = learning.anchored ? Tensors<T>{anchors_}[slot] : View<T>{},
        .gain = static_cast<T>(gain),
        .first_decay = static_cast<T>(settings_.first_decay),
        .second_decay = static_cast<T>(settings_.second_decay),
        .rate = static_cast<T>(own_rate * second_share / first_share),
        .epsilon = static_cast<T>(kEpsilon * second_share),
        .keep = static_cast<T>(std::max(0.0, 1 - own_rate * learning.decay)),
    };
    if (!rotation) return update.run();
    rotation->observe(update.gradient, step, update.first, update.second);
    update.gradient = rotation->rotate(update.gradient);
    update.values = scratch_zeros<T>(slot.rows, slot.cols);
    update.run();
    rotation->add_unrotated(parameters_[slot], update.values, update.keep);
  });
}

template class Adam<float>;
template class Adam<double>;

}  // namespace askance
