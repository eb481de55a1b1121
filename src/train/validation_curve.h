#pragma once

#include "store/archive.h"
#include "train/parameters.h"

namespace askance {

// The held-out score after each stretch of steps and, for early stopping, the best parameters.
template <class T>
class ValidationCurve {
 public:
  // A `patience` of zero never stops, and keeps no parameters.
  ValidationCurve(const Parameters<T>& parameters, Index patience) : patience_(patience) {
    if (patience > 0) keep(parameters);
  }

  const std::vector<double>& scores() const { return scores_; }
  // The stretch to go back to, or -1.
  Index best() const { return patience_ > 0 ? best_ : -1; }
  bool exhausted() const { return patience_ > 0 && std::ssize(scores_) - 1 - best_ >= patience_; }

  void record(double score, const Parameters<T>& parameters) {
    scores_.push_back(score);
    if (best_ >= 0 && score <= scores_[best_]) return;
    best_ = std::ssize(scores_) - 1;
    if (patience_ > 0) keep(parameters);
  }

  void restore_best(const Parameters<T>& parameters) const {
    copy<T>(parameters.learned(), learned_);
    copy<double>(parameters.wide_learned(), wide_);
  }

  void serialize(const Node& node) {
    node.field("scores", scores_);
    node.bounded("best", best_, -1, std::ssize(scores_) - 1);
    if (patience_ == 0) return;
    node.entries("learned", learned_.view());
    node.entries("wide", wide_.view());
  }

 private:
  void keep(const Parameters<T>& parameters) {
    learned_ = Matrix<T>(parameters.learned());
    wide_ = Matrix<double>(parameters.wide_learned());
  }

  Index patience_;
  std::vector<double> scores_;
  Index best_ = -1;
  Matrix<T> learned_;
  Matrix<double> wide_;
};

}  // namespace askance
