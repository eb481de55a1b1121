#include "table/imputer.h"

#include <cmath>
#include <numeric>

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "compute/product.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kRowsADonor = 5;
// A table without missing values will rarely need its donors, and they take room in the model.
constexpr Index kSpareRows = 320;
// Comparing all pairs of rows takes this many products at most, however wide the table is.
constexpr double kMaxProducts = 2e9;
constexpr Index kProbes = 128;
constexpr double kHiddenShare = 0.2;
// In deviations: one wild cell must neither choose the donors nor enter them.
constexpr double kClip = 6;

template <class T>
bool has_missing(View<T> values) {
  return std::isnan(dot<std::remove_const_t<T>>(values));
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

Imputer::Imputer(std::span<const Index> first_features, In<float> sample, Random random)
    : clip_(kClip) {
  const ScratchScope scope;
  const Index probes = std::min(kProbes, sample.cols / 4);
  const auto affordable =
      static_cast<Index>(std::sqrt(kMaxProducts / static_cast<double>(sample.rows)));
  const Index rows =
      std::min({has_missing(sample) ? kMaxRows : kSpareRows, affordable, sample.cols - probes});
  aggregate(sample.left(rows));

  const In<float> truth = sample.col_range(rows, probes);
  const View<float> hidden = scratch_copy(truth);
  for (Index i = 0; i < probes; ++i) {
    for (size_t u = 0; u + 1 < first_features.size(); ++u) {
      if (random.uniform() > kHiddenShare) continue;
      fill(hidden.row_range(first_features[u], first_features[u + 1] - first_features[u])
               .col_range(i, 1),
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
}

// Each row that is still free takes the free rows nearest to it. The last few join no donor.
void Imputer::aggregate(In<float> rows) {
  const ScratchScope scope;
  donors_ = Matrix<float>(rows);
  for (Index f = 0; f < rows.rows; ++f) {
    for (float& value : donors_.span(f)) value = clipped(value);
  }
  const View<float> known = scratch_copy(donors_.view());
  fill_with_means(donors_, known);
  prepare();
  const View<float> close = scratch<float>(rows.cols, rows.cols);
  transpose(close, closeness(rows));

  rows_a_donor_ = std::min(kRowsADonor, rows.cols);
  Matrix<float> means(rows.rows, rows.cols / rows_a_donor_);
  std::vector<Index> free(rows.cols);
  std::iota(free.begin(), free.end(), 0);
  for (Index m = 0; m < means.cols; ++m) {
    const float* to_first = close[std::ranges::min(free)];
    const auto members = free.end() - rows_a_donor_;
    std::ranges::nth_element(free, members, {},
                             [&](Index row) { return std::pair(to_first[row], -row); });
    for (Index f = 0; f < rows.rows; ++f) {
      float sum = 0;
      float count = 0;
      for (auto row = members; row != free.end(); ++row) {
        sum += std::isnan(known[f][*row]) ? 0 : known[f][*row];
        count += std::isnan(known[f][*row]) ? 0 : 1;
      }
      means[f][m] = count > 0 ? sum / count : donors_[f][*members];
    }
    free.erase(members, free.end());
  }
  donors_ = std::move(means);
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
  if (count == 0 || !donors_) return;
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
  node.bounded("rows_a_donor", rows_a_donor_, 0, limits::kBatchRows);
  if (rows_a_donor_ == 0) return;
  node.bounded("clip", clip_, 0, 1e30);
  node.tensor("donors", donors_, features);
  require_between("the number of donors", donors_.cols, 1, limits::kInducingPoints);
  node.bounded("sharpness", sharpness_, 0, 1e6);
  if (node.loading()) prepare();
}

}  // namespace askance
