#include "validation/class_calibration.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

struct StackingRecipe {
  // Precisions of Gaussian priors. A few dozen rare cases cannot tell models apart, and an even mix
  // is then the safe choice. They do show whether the mix is too bold or too timid.
  double difference_precision = 3;
  double sum_precision = 2;
  double bias_precision = 1;
  // Noise is assumed only if it gains this much likelihood, which chance gives one table in 100.
  double min_noise_gain = 2.7;
  // Models that trained on noisy labels are too timid about the clean ones, by about this factor.
  // Where the classes lie apart, "sure, but noisy" and "timid" fit the labels equally well. The
  // first is then assumed (the anchor points of Patrini et al., 2017), unless it loses as much
  // likelihood as above.
  double noisy_sum = 3;
  // A class lies apart if most of its rows have a clean chance of this or more.
  double certain = 0.99;
  double first_noise = 0.05;
  // With more, "probably wrong" could not be told from "hard to predict".
  double max_noise = 0.4;
  // Without noise, no chance is below this over the number of rows, which could not vouch for less.
  double min_noise_rows = 0.01;
  Index max_rounds = 100;
  double tolerance = 1e-3;  // of the log-posterior
  // A million logits pin down a few weights, and more only take time.
  Index max_logits = 1 << 20;
};
constexpr StackingRecipe kRecipe;

// Minimises x' H x / 2 - g' x by coordinate descent, where x is at least `lowest`.
std::vector<double> bounded_newton_step(In<double> curvature, std::vector<double> slope,
                                        std::span<const double> lowest) {
  constexpr Index kSweeps = 200;
  std::vector<double> step(slope.size());
  for (Index sweep = 0, moved = 1; sweep < kSweeps && moved > 0; ++sweep) {
    moved = 0;
    for (Index a = 0; a < curvature.rows; ++a) {
      const double move = std::max(slope[a] / curvature[a][a], lowest[a] - step[a]);
      if (std::abs(move) < 1e-6) continue;
      ++moved;
      step[a] += move;
      for (Index b = 0; b < curvature.rows; ++b) slope[b] -= curvature[a][b] * move;
    }
  }
  return step;
}

}  // namespace

// Expectation-maximisation. A row counts by the chance that its label is genuine, and the weights
// and biases then take a Newton step of a softmax regression. While it runs, logits are measured
// from the classes' shares, so that no weight and no bias is the model that knows nothing.
class StackingProblem {
 public:
  StackingProblem(const HeldOutLogits& held_out, std::span<const double> shares, double prior_sum)
      : held_out_(held_out),
        prior_weight_(prior_sum / static_cast<double>(held_out.logits.size())),
        models_(std::ssize(held_out.logits)),
        classes_(std::ssize(shares)),
        rows_(std::min(std::ssize(held_out.labels), kRecipe.max_logits / classes_)) {
    for (const double share : shares) log_shares_.push_back(std::log(share));
    for (const Matrix<float>& logits : held_out.logits) logits_.push_back(logits.left(rows_));
  }

  // The fit and its log-posterior, from the given noise. None stays none.
  std::pair<ClassCalibration, double> solve(double noise) const {
    std::vector<double> point(models_ + classes_);
    std::fill_n(point.begin(), models_, prior_weight_);
    double value = log_posterior(point, noise);
    for (Index round = 0; round < kRecipe.max_rounds; ++round) {
      const double before = value;
      const auto [step, next_noise] = propose(point, noise);
      for (double length = 1; length > 0.01; length /= 2) {
        std::vector<double> next = point;
        for (size_t a = 0; a < next.size(); ++a) next[a] += length * step[a];
        const double reached = log_posterior(next, next_noise);
        if (!(reached > value)) continue;
        std::tie(point, noise, value) = std::tuple(next, next_noise, reached);
        break;
      }
      if (value - before < kRecipe.tolerance) break;
    }
    return {calibration_at(point, noise), value};
  }

  // One class would not do: the commonest is certain wherever the others are taken for noise.
  bool has_two_classes_apart(const ClassCalibration& calibration) const {
    const ScratchScope scope;
    const View<double> clean = calibration.clean_chances(logits_);
    std::vector<Index> majorities(classes_);
    for (Index i = 0; i < rows_; ++i)
      majorities[held_out_.labels[i]] += clean[held_out_.labels[i]][i] >= kRecipe.certain ? 1 : -1;
    return std::ranges::count_if(majorities, [](Index lead) { return lead > 0; }) >= 2;
  }

 private:
  // `point` is the weights, and then the biases.
  ClassCalibration calibration_at(std::span<const double> point, double noise) const {
    ClassCalibration out;
    out.weights_.assign(point.begin(), point.begin() + models_);
    const double rest = 1 - std::accumulate(out.weights_.begin(), out.weights_.end(), 0.0);
    for (Index k = 0; k < classes_; ++k)
      out.biases_.push_back(point[models_ + k] + rest * log_shares_[k]);
    out.noise_ = std::max(noise, kRecipe.min_noise_rows / std::ssize(held_out_.labels));
    return out;
  }

  double prior_precision(Index a, Index b) const {
    if (a >= models_ || b >= models_) return a == b ? kRecipe.bias_precision : 0;
    return kRecipe.sum_precision +
           kRecipe.difference_precision * ((a == b ? 1 : 0) - 1 / static_cast<double>(models_));
  }

  double from_prior(std::span<const double> point, Index a) const {
    return point[a] - (a < models_ ? prior_weight_ : 0);
  }

  double prior_slope(std::span<const double> point, Index a) const {
    if (a >= models_) return -prior_precision(a, a) * point[a];
    double slope = 0;
    for (Index b = 0; b < models_; ++b) slope -= prior_precision(a, b) * from_prior(point, b);
    return slope;
  }

  double log_posterior(std::span<const double> point, double noise) const {
    const ScratchScope scope;
    const ClassCalibration calibration = calibration_at(point, noise);
    const View<double> chances = calibration.clean_chances(logits_);
    double sum = 0;
    for (Index i = 0; i < rows_; ++i)
      sum +=
          held_out_.weights[i] * std::log(calibration.with_noise(chances[held_out_.labels[i]][i]));
    for (Index a = 0; a < std::ssize(point); ++a)
      sum += prior_slope(point, a) * from_prior(point, a) / 2;
    return sum;
  }

  // The curvature among the biases is taken as diagonal, which overstates it and is linear in the
  // classes.
  std::pair<std::vector<double>, double> propose(std::span<const double> point,
                                                 double noise) const {
    const ScratchScope scope;
    const ClassCalibration calibration = calibration_at(point, noise);
    const View<double> clean = calibration.clean_chances(logits_);
    const Index size = std::ssize(point);
    const View<double> curvature = scratch<double>(size, size);
    std::vector<double> slope(size);
    std::vector<double> lowest(size, -INFINITY);
    for (Index a = 0; a < size; ++a) {
      slope[a] = prior_slope(point, a);
      for (Index b = 0; b < size; ++b) curvature[a][b] = prior_precision(a, b);
      if (a < models_) lowest[a] = -point[a];
    }
    const View<double> centred = scratch<double>(models_, classes_);
    double random_labels = 0;
    double total = 0;
    for (Index i = 0; i < rows_; ++i) {
      const Index label = held_out_.labels[i];
      const double weight = held_out_.weights[i] * calibration.chance_genuine(clean[label][i]);
      random_labels += held_out_.weights[i] - weight;
      total += held_out_.weights[i];
      for (Index m = 0; m < models_; ++m) {
        double mean = 0;
        for (Index k = 0; k < classes_; ++k)
          mean += clean[k][i] * (centred[m][k] = logits_[m][k][i] - log_shares_[k]);
        for (double& logit : centred.span(m)) logit -= mean;
        slope[m] += weight * centred[m][label];
      }
      slope[models_ + label] += weight;
      for (Index k = 0, bias = models_; k < classes_; ++k, ++bias) {
        const double mass = weight * clean[k][i];
        slope[bias] -= mass;
        curvature[bias][bias] += mass;
        for (Index m = 0; m < models_; ++m) {
          curvature[bias][m] = curvature[m][bias] += mass * centred[m][k];
          for (Index l = 0; l < models_; ++l)
            curvature[m][l] += mass * centred[m][k] * centred[l][k];
        }
      }
    }
    return {bounded_newton_step(curvature, slope, lowest),
            noise > 0 ? std::min(random_labels / total, kRecipe.max_noise) : 0};
  }

  const HeldOutLogits& held_out_;
  double prior_weight_;
  Index models_;
  Index classes_;
  Index rows_;
  std::vector<double> log_shares_;
  std::vector<View<const float>> logits_;
};

ClassCalibration::ClassCalibration(const HeldOutLogits& held_out,
                                   std::span<const double> class_shares) {
  const auto [plain, plain_value] = StackingProblem(held_out, class_shares, 1).solve(0);
  const StackingProblem sharpened(held_out, class_shares, kRecipe.noisy_sum);
  const auto [noisy, noisy_value] = sharpened.solve(kRecipe.first_noise);
  const double needed = (sharpened.has_two_classes_apart(noisy) ? -1 : 1) * kRecipe.min_noise_gain;
  *this = noisy_value > plain_value + needed ? noisy : plain;
}

View<double> ClassCalibration::clean_chances(std::span<const View<const float>> logits) const {
  const View<double> chances = scratch<double>(logits[0].rows, logits[0].cols);
  for (Index k = 0; k < chances.rows; ++k) fill(chances.row(k), biases_[k]);
  for (size_t m = 0; m < weights_.size(); ++m) {
    if (weights_[m] > 0) Widen<float>{chances, logits[m], weights_[m], 1}.run();
  }
  SoftmaxColumns<double>{chances}.run();
  return chances;
}

void ClassCalibration::serialize(const Node& node, Index models, Index classes) {
  node.field("weights", weights_);
  node.field("biases", biases_);
  node.bounded("noise", noise_, 1e-300, 1);
  require(std::ssize(weights_) == models && std::ssize(biases_) == classes,
          "the model file is damaged: its calibration does not match its members and classes");
}

}  // namespace askance
