#include "models/members/shaped_member.h"

#include "models/members/error_shape.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxLoadedComponents = 64;

}  // namespace

ShapedMember::ShapedMember(std::vector<double> spikes) : shape_(3, 1), spikes_(std::move(spikes)) {
  shape_[0][0] = shape_[2][0] = 1;
}

Matrix<double> ShapedMember::outline_tested(const Fold<float>& fold, ThreadPool& /*pool*/) {
  Matrix<double> out(kRows + std::ssize(spikes_), std::ssize(fold.tested));
  for_gathered(fold, fold.tested, [&](View<float> rows, Index first) {
    copy(out.col_range(first, rows.cols), outline(fold.shape.inputs_of(rows)));
  });
  return out;
}

Index ShapedMember::spike_of(float y) const {
  return std::ranges::find_if(spikes_,
                              [&](double z) { return std::abs(z - y) < kSpikeDeviation; }) -
         spikes_.begin();
}

void ShapedMember::apply_shape(In<double> outline, const Prediction& out) const {
  const Mixture<double>& m = out.mixture;
  for (Index i = 0; i < outline.cols; ++i) {
    double rest = 1;
    for (Index s = 0; s < std::ssize(spikes_); ++s) {
      rest -= m.weights[shape_.cols + s][i] = outline[kRows + s][i];
      m.means[shape_.cols + s][i] = spikes_[s];
      m.variances[shape_.cols + s][i] = kSpikeVariance;
    }
    for (Index c = 0; c < shape_.cols; ++c) {
      m.weights[c][i] = std::max(rest, 0.0) * shape_[0][c];
      m.means[c][i] = outline[kMean][i] + shape_[1][c] * std::sqrt(outline[kVariance][i]);
      m.variances[c][i] = shape_[2][c] * outline[kVariance][i];
    }
  }
  const View<double> total = moments(m).row(1);
  for (Index i = 0; i < outline.cols; ++i)
    out.model_variance[i] = total[0][i] * outline[kModelShare][i];
}

void ShapedMember::predict(const Inputs<float>& inputs, const Prediction& out) const {
  const ScratchScope scope;
  apply_shape(outline(inputs), out);
}

void ShapedMember::serialize_shape(const Node& node) {
  node.tensor("shape", shape_, 3);
  node.field("spikes", spikes_);
  require(shape_.cols > 0 && components() <= kMaxLoadedComponents,
          "the model file is damaged: a member's errors have no possible shape");
}

std::vector<Matrix<double>> ShapedLearner::predict_tested(Copies& copies,
                                                          std::span<const Fold<float>> folds,
                                                          Index ordinary, ThreadPool& pool) const {
  const auto member = [&](Index k) -> ShapedMember& {
    return static_cast<ShapedMember&>(*copies[k]);
  };
  std::vector<Matrix<double>> outlines(folds.size());
  pool.for_each(std::ssize(folds),
                [&](Index k) { outlines[k] = member(k).outline_tested(folds[k], pool); });
  std::vector<double> errors;
  for (Index k = 0; k < ordinary; ++k) {
    const Matrix<double>& outline = outlines[k];
    for (Index i = 0; i < outline.cols; ++i) {
      const float y = folds[k].rows->values()[folds[k].tested[i]][folds[k].shape.target()];
      if (ShapedMember::kRows + member(k).spike_of(y) < outline.rows) continue;
      errors.push_back((y - outline[ShapedMember::kMean][i]) /
                       std::sqrt(outline[ShapedMember::kVariance][i]));
    }
  }
  const Matrix<double> shape = fit_error_shape(errors);
  std::vector<Matrix<double>> predictions;
  for (Index k = 0; k < std::ssize(folds); ++k) {
    const ScratchScope scope;
    member(k).set_shape(shape);
    predictions.emplace_back(Prediction::storage_rows(member(k).components()), outlines[k].cols);
    member(k).apply_shape(outlines[k], Prediction::over(predictions.back()));
  }
  return predictions;
}

}  // namespace askance
