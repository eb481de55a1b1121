#include "table/imputer.h"

#include <cmath>

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxDonors = 512;
// A table without gaps will rarely need its donors, and they take room in the model.
constexpr Index kSpareDonors = 128;
constexpr Index kProbes = 128;
constexpr double kHiddenShare = 0.2;
// In mean absolute deviations: one wild cell must not choose the donors.
constexpr float kClip = 6;

float clipped(float x) { return std::clamp(x, -kClip, kClip); }

template <class T>
bool has_missing(View<T> values) {
  return std::isnan(dot<std::remove_const_t<T>>(values));
}

void fill_from(View<float> rows, In<float> guesses) {
  for (Index f = 0; f < rows.rows; ++f) {
    for (Index i = 0; i < rows.cols; ++i) {
      if (std::isnan(rows[f][i])) rows[f][i] = guesses[f][i];
    }
  }
}

void fill_with_means(View<float> rows, In<float> sample) {
  for (Index f = 0; f < rows.rows; ++f) {
    double sum = 0;
    double count = 0;
    for (const float x : sample.span(f)) {
      sum += std::isnan(x) ? 0 : x;
      count += std::isnan(x) ? 0 : 1;
    }
    std::ranges::replace_if(
        rows.span(f), [](float x) { return std::isnan(x); },
        static_cast<float>(sum / std::max(count, 1.0)));
  }
}

}  // namespace

Imputer::Imputer(const Schema& schema, In<float> sample, Random random) {
  const ScratchScope scope;
  const Index probes = std::min(kProbes, sample.cols / 4);
  const Index donors = std::min(has_missing(sample) ? kMaxDonors : kSpareDonors, sample.cols);
  donors_ = Matrix<float>(sample.left(std::min(donors, sample.cols - probes)));
  fill_with_means(donors_, sample);
  prepare();

  const In<float> truth = sample.col_range(donors_.cols, probes);
  const View<float> hidden = scratch_copy(truth);
  for (Index i = 0; i < probes; ++i) {
    for (Index u = 0; u < schema.used_count(); ++u) {
      if (random.uniform() > kHiddenShare) continue;
      fill(hidden.row_range(schema.first_feature(u), schema.used_column(u).width()).col_range(i, 1),
           NAN);
    }
  }
  const View<float> close = closeness(hidden);
  double least_error = INFINITY;
  for (const float sharpness : {0.F, 0.01F, 0.03F, 0.1F, 0.3F, 1.F, 3.F, 10.F, 30.F}) {
    const ScratchScope trial;
    const View<float> guesses = expectations(close, sharpness);
    double error = 0;
    for (Index f = 0; f < truth.rows; ++f) {
      for (Index i = 0; i < probes; ++i) {
        if (!std::isnan(hidden[f][i]) || std::isnan(truth[f][i])) continue;
        const float miss = clipped(guesses[f][i]) - clipped(truth[f][i]);
        error += miss * miss;
      }
    }
    // A near tie goes to the smoother kernel, and so does a difference of rounding.
    if (error < 0.99 * least_error) {
      least_error = error;
      sharpness_ = sharpness;
    }
  }

  // The donors' own gaps are filled from one another.
  const In<float> given = sample.left(donors);
  const View<float> mutual = closeness(given);
  for (Index i = 0; i < donors_.cols && donors_.cols > 1; ++i) mutual[i][i] = -1e30F;
  const View<float> guesses = expectations(mutual, static_cast<float>(sharpness_));
  donors_ = Matrix<float>(given);
  fill_from(donors_, guesses);
  prepare();
}

void Imputer::prepare() {
  compared_ = Matrix<float>(2 * donors_.rows, donors_.cols);
  for (Index f = 0; f < donors_.rows; ++f) {
    for (Index m = 0; m < donors_.cols; ++m) {
      const float value = clipped(donors_[f][m]);
      compared_[f][m] = value;
      compared_[donors_.rows + f][m] = -0.5F * value * value;
    }
  }
}

View<float> Imputer::closeness(In<float> rows) const {
  const View<float> out = scratch<float>(donors_.cols, rows.cols);
  const View<float> present = scratch<float>(2 * rows.rows, rows.cols);
  for (Index f = 0; f < rows.rows; ++f) {
    for (Index i = 0; i < rows.cols; ++i) {
      const bool gap = std::isnan(rows[f][i]);
      present[f][i] = gap ? 0 : clipped(rows[f][i]);
      present[rows.rows + f][i] = gap ? 0 : 1;
    }
  }
  multiply(out, transposed(compared_), present);
  return out;
}

View<float> Imputer::expectations(In<float> closeness, float sharpness) const {
  const View<float> out = scratch<float>(donors_.rows, closeness.cols);
  const View<float> weights = scratch_like(closeness);
  Combine<float>{weights, closeness, sharpness}.run();
  SoftmaxColumns<float>{weights}.run();
  multiply(out, donors_, weights);
  return out;
}

template <class T>
void Imputer::impute(View<T> features) const {
  const ScratchScope scope;
  const View<T> sums = scratch<T>(1, features.cols);
  ColumnDots<T>{sums[0], features}.run();
  const std::span<Index> gappy = scratch_records<Index>(static_cast<size_t>(features.cols));
  Index count = 0;
  for (Index i = 0; i < features.cols; ++i) {
    if (std::isnan(sums[0][i])) gappy[count++] = i;
  }
  if (count == 0) return;
  const View<float> rows = scratch<float>(features.rows, count);
  for (Index f = 0; f < features.rows; ++f) {
    for (Index i = 0; i < count; ++i) rows[f][i] = static_cast<float>(features[f][gappy[i]]);
  }
  const View<float> guesses = expectations(closeness(rows), static_cast<float>(sharpness_));
  for (Index f = 0; f < features.rows; ++f) {
    for (Index i = 0; i < count; ++i) {
      if (std::isnan(rows[f][i])) features[f][gappy[i]] = guesses[f][i];
    }
  }
}

template void Imputer::impute(View<float>) const;
template void Imputer::impute(View<double>) const;

void Imputer::serialize(const Node& node, Index features) {
  node.tensor("donors", donors_, features);
  require_between("the number of donors", donors_.cols, 1, kMaxDonors);
  node.bounded("sharpness", sharpness_, 0, 1e6);
  if (node.loading()) prepare();
}

}  // namespace askance
