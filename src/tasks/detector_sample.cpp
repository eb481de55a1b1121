#include "tasks/detector_sample.h"

#include "compute/scratch.h"
#include "gp/kmeans.h"

namespace askance {
namespace {

constexpr Index kMaxStrays = 10;
constexpr float kStrayGaps[] = {2.5F, 2};  // in a row's length, and in its largest feature

// (2, rows): each row's squared length, and its largest square, which many columns cannot dilute.
// A number is measured against its column's mean deviation among these rows, raised where most
// cells tie, or every entry of a sparse column would look far.
View<float> squared_sizes(In<float> features, const std::vector<FeatureInfo>& info) {
  const View<float> sizes = scratch_zeros<float>(2, features.cols);
  for (Index f = 0; f < features.rows; ++f) {
    double sum = 0;
    double differing = 0;
    for (const float x : features.span(f)) {
      sum += std::abs(x);
      differing += x != 0 ? 1 : 0;
    }
    const auto gain =
        static_cast<float>(info[f].coded || sum < 1e-30
                               ? 1
                               : std::sqrt(differing * static_cast<double>(features.cols)) / sum);
    for (Index i = 0; i < features.cols; ++i) {
      const float square = (gain * features[f][i]) * (gain * features[f][i]);
      sizes[0][i] += square;
      sizes[1][i] = std::max(sizes[1][i], square);
    }
  }
  return sizes;
}

// The square above which at most `most` rows lie far beyond all the others.
float stray_bar(std::span<const float> squares, Index most, float gap) {
  std::vector<float> largest(most + 1);
  std::ranges::partial_sort_copy(squares, largest, std::greater());
  while (most > 0 && !(largest[most - 1] > gap * gap * largest[most])) --most;
  return largest[most];
}

}  // namespace

void Sample::keep(const std::vector<Index>& picks) {
  const ScratchScope scope;
  features = Matrix<float>(pick_columns(features, picks));
  const auto pick = [&](auto& values) {
    for (size_t i = 0; i < picks.size(); ++i) values[i] = values[picks[i]];
    values.resize(picks.size());
  };
  pick(rows);
  pick(keys);
  pick(novel);
}

void drop_strays(Sample& sample, const std::vector<FeatureInfo>& info) {
  const Index n = sample.features.cols;
  const Index fewest = n - std::min({kMaxStrays, std::max<Index>(3, n / 50), n / 10});
  for (Index norm = 0; norm < 2 && sample.features.cols > fewest;) {
    const ScratchScope scope;
    const View<float> squares = squared_sizes(sample.features, info).row(norm);
    const float bar = stray_bar(squares.span(), squares.cols - fewest, kStrayGaps[norm]);
    std::vector<Index> kept;
    for (Index i = 0; i < squares.cols; ++i) {
      if (squares[0][i] <= bar) kept.push_back(i);
    }
    norm = std::ssize(kept) < squares.cols ? 0 : norm + 1;
    if (norm == 0) sample.keep(kept);
  }
}

}  // namespace askance
