#include "trees/boosting_loss.h"

#include "compute/arithmetic.h"

namespace askance {
namespace {

// Where a class's chance is tiny, so is the curvature, and a whole Newton step would overshoot.
constexpr float kMaxLogitStep = 8;

// Row `k` of the result is the chance of class k, or of the second class if there are two.
View<float> chances_of(In<float> scores) {
  const View<float> chances = scratch_copy(scores);
  if (scores.rows > 1) {
    SoftmaxColumns<float>{chances}.run();
  } else {
    Apply<float>{chances, chances, Function::kSigmoid}.run();
  }
  return chances;
}

}  // namespace

BoostingLoss::BoostingLoss(Index classes, Matrix<float> targets, Matrix<float> weights,
                           float huber_reach)
    : classes_(classes),
      huber_reach_(classes == 0 ? huber_reach : 0),
      targets_(std::move(targets)),
      weights_(std::move(weights)) {
  derivatives_ = Matrix<float>::packed(targets_.cols, 2 * outputs(classes));
}

std::vector<float> BoostingLoss::best_constant(Index rows) const {
  const In<float> weights = weights_.left(rows);
  if (classes_ == 0)
    return {static_cast<float>(dot<float>(targets_.left(rows), weights) / dot<float>(weights))};
  // Half a row of each class keeps one that is absent finite.
  std::vector<double> counts(classes_, 0.5);
  for (Index i = 0; i < rows; ++i) counts[static_cast<size_t>(targets_[0][i])] += weights[0][i];
  std::vector<float> scores;
  for (Index k = classes_ - outputs(classes_); k < classes_; ++k)
    scores.push_back(static_cast<float>(std::log(counts[k] / counts[0])));
  return scores;
}

// As reweighted least squares, whose steps cannot overshoot.
void BoostingLoss::differentiate_huber(std::span<Gradient> gradients, In<float> scores) {
  const auto reach = static_cast<float>(
      std::max(huber_reach_ * total(scores, 0) / dot<float>(weights_.left(scores.cols)), 1e-20));
  float* derivatives = derivatives_[0];
  for (Index i = 0; i < scores.cols; ++i) {
    const float error = targets_[0][i] - scores[0][i];
    const float curvature = derivatives[2 * i + 1] =
        weights_[0][i] * (reach / std::max(reach, std::abs(error)));
    derivatives[2 * i] = curvature * error;
    gradients[i] = {{curvature * error, 0, 0}, curvature};
  }
}

void BoostingLoss::differentiate(std::span<Gradient> gradients, In<float> scores, Random random) {
  if (huber_reach_ > 0) return differentiate_huber(gradients, scores);
  const ScratchScope scope;
  const Index width = scores.rows;
  const In<float> fitted = classes_ > 0 ? In<float>(chances_of(scores)) : scores;
  const float* targets = targets_[0];
  const float* weights = weights_[0];
  if (width == 1) {
    float* derivatives = derivatives_[0];
    const bool logistic = classes_ > 0;
    for (Index i = 0; i < scores.cols; ++i) {
      const float p = fitted[0][i];
      const float descent = derivatives[2 * i] = weights[i] * (targets[i] - p);
      const float curvature = derivatives[2 * i + 1] = weights[i] * (logistic ? p * (1 - p) : 1);
      gradients[i] = {{descent, 0, 0}, curvature};
    }
    return;
  }
  for (Index i = 0; i < scores.cols; ++i) {
    float* row = derivatives_[i];
    for (Index k = 0; k < width; ++k) {
      const float p = fitted[k][i];
      row[k] = -weights[i] * p;
      row[width + k] = weights[i] * p * (1 - p);
    }
    row[static_cast<Index>(targets[i])] += weights[i];
  }
  sketch(gradients, random);
}

// One tree serves all the classes, and its cuts are chosen on three of them, drawn by their share
// of the squared gradient (the random sampling of Iosipoi and Vakhrushev, 2022).
void BoostingLoss::sketch(std::span<Gradient> gradients, Random random) const {
  std::vector<float> squares(classes_);
  for (size_t i = 0; i < gradients.size(); ++i) {
    const float* row = derivatives_[static_cast<Index>(i)];
    for (Index k = 0; k < classes_; ++k) squares[k] += row[k] * row[k];
  }
  std::vector<std::pair<double, Index>> race;
  for (Index k = 0; k < classes_; ++k)
    race.emplace_back(squares[k] / std::log(random.uniform()), k);
  std::ranges::partial_sort(race, race.begin() + Gradient::kOutputs);
  for (size_t i = 0; i < gradients.size(); ++i) {
    const float* row = derivatives_[static_cast<Index>(i)];
    Gradient gradient;
    for (Index j = 0; j < Gradient::kOutputs; ++j) {
      gradient.outputs[j] = row[race[j].second];
      gradient.weight += row[classes_ + race[j].second] / Gradient::kOutputs;
    }
    gradients[i] = gradient;
  }
}

void BoostingLoss::step(std::span<float> values, std::span<const int32_t> rows, float ridge) const {
  const ScratchScope scope;
  const Index width = std::ssize(values);
  float* __restrict sums = scratch_zeros<float>(1, 2 * width)[0];
  if (width == 1) {
    double descent = 0;
    double curvature = 0;
    for (const int32_t row : rows) {
      descent += derivatives_[row][0];
      curvature += derivatives_[row][1];
    }
    sums[0] = static_cast<float>(descent);
    sums[1] = static_cast<float>(curvature);
  } else {
    for (const int32_t row : rows) {
      for (Index k = 0; k < 2 * width; ++k) sums[k] += derivatives_[row][k];
    }
  }
  for (Index k = 0; k < width; ++k) {
    values[k] = sums[k] / (sums[width + k] + ridge);
    if (classes_ > 0) values[k] = std::clamp(values[k], -kMaxLogitStep, kMaxLogitStep);
  }
}

double BoostingLoss::total(In<float> scores, Index first) const {
  const ScratchScope scope;
  const Index n = scores.cols;
  const float* targets = targets_[0] + first;
  const View<float> losses = scratch<float>(1, n);
  if (huber_reach_ > 0) {
    for (Index i = 0; i < n; ++i) losses[0][i] = std::abs(scores[0][i] - targets[i]);
  } else if (classes_ == 0) {
    for (Index i = 0; i < n; ++i) losses[0][i] = std::pow(scores[0][i] - targets[i], 2.F);
  } else {
    const View<float> logits = scratch_zeros<float>(classes_, n);
    const Index unscored = classes_ - scores.rows;
    copy(logits.row_range(unscored, scores.rows), scores);
    SoftmaxColumns<float>{logits, losses[0]}.run();
    for (Index i = 0; i < n; ++i) {
      const Index k = static_cast<Index>(targets[i]) - unscored;
      losses[0][i] -= k >= 0 ? scores[k][i] : 0;
    }
  }
  return dot<float>(losses, weights_.col_range(first, n));
}

}  // namespace askance
