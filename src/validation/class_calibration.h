#pragma once

#include <vector>

#include "compute/matrix.h"

namespace askance {

class Node;

// What several models said about held-out rows, and what was true.
struct HeldOutLogits {
  std::vector<Matrix<float>> logits;  // of each model, (classes, rows)
  std::vector<Index> labels;
  std::vector<double> weights;  // with a mean of one
};

// Turns several models' logits z_m into calibrated chances, by stacking (Wolpert, 1992):
//   clean = softmax(b + sum_m w_m z_m),    chances = (1 - e) clean + e / classes.
// The weights are not negative. Their sum is free, which makes it temperature scaling too (Guo et
// al., 2017). e is the share of labels that were drawn at random. It bounds the loss of a confident
// mistake, and `clean` says what the label would have been without it.
class ClassCalibration {
 public:
  ClassCalibration() = default;
  // Maximises the held-out rows' likelihood, under a prior of equal weights and no bias.
  ClassCalibration(const HeldOutLogits& held_out, std::span<const double> class_shares);

  double weight(Index model) const { return weights_[model]; }
  double noise() const { return noise_; }

  // (classes, n), in scratch memory. The logits of a model without weight are not read.
  View<double> clean_chances(std::span<const View<const float>> logits) const;
  // From a class's clean chance to its chance of being the label.
  double with_noise(double clean) const {
    return (1 - noise_) * clean + noise_ / static_cast<double>(biases_.size());
  }
  // The chance that a label was not drawn at random, given its clean chance.
  double chance_genuine(double clean) const { return (1 - noise_) * clean / with_noise(clean); }

  void serialize(const Node& node, Index models, Index classes);

 private:
  friend class StackingProblem;

  std::vector<double> weights_;
  std::vector<double> biases_;
  double noise_ = 0;
};

}  // namespace askance
