#pragma once

#include <optional>

#include "compute/thread_pool.h"
#include "train/parameters.h"
#include "train/rotation.h"

namespace askance {

struct AdamSettings {
  double first_decay = 0.9;
  double second_decay = 0.999;
  double largest_norm = 0;  // of the gradient; zero does not clip
};

// Gradient ascent, with each parameter's `Learning`.
template <class T>
class Adam {
 public:
  // Anchors are the parameters as they are now.
  Adam(const Parameters<T>& parameters, AdamSettings settings);

  void ascend(const Tensors<T>& gradient, Index step, double rate, ThreadPool& pool);

  // The first and the second moments, one a row.
  View<T> moments() const { return moments_; }
  // Bases are not part of a snapshot; after a rollback they start again.
  void forget_rotations();

 private:
  struct Piece {
    Slot slot;
    Learning learning;
    std::optional<Rotation<T>> rotation;
  };

  const Parameters<T>& parameters_;
  AdamSettings settings_;
  Matrix<T> moments_;
  Matrix<T> anchors_;
  std::vector<Piece> pieces_;
};

}  // namespace askance
