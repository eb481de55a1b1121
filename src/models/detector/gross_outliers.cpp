#include "models/detector/gross_outliers.h"

#include <numeric>

#include "compute/scratch.h"

namespace askance {
namespace {

constexpr Index kMaxOutliers = 10;
// They lie this many times further out than the next row, in length or in their largest cell.
constexpr float kJumps[] = {2.5F, 2};

// (2, rows): each row's squared length, and its largest square, which many columns cannot dilute.
// Squares start at one, since a jump among rows that all lie near the centre means nothing.
View<float> squared_sizes(const Variables& variables, In<float> values) {
  const View<float> sizes = scratch_filled<float>(2, values.cols, 1);
  for (Index v = 0; v < values.rows; ++v) {
    for (Index i = 0; i < values.cols && variables[v].levels == 0; ++i) {
      const float square = std::isnan(values[v][i]) ? 0 : values[v][i] * values[v][i];
      sizes[0][i] += square;
      sizes[1][i] = std::max(sizes[1][i], square);
    }
  }
  return sizes;
}

// The square above which at most `most` rows lie far beyond all the others.
float bar_of(std::span<const float> squares, Index most, float jump) {
  std::vector<float> largest(most + 1);
  std::ranges::partial_sort_copy(squares, largest, std::greater());
  while (most > 0 && !(largest[most - 1] > jump * jump * largest[most])) --most;
  return largest[most];
}

}  // namespace

std::vector<Index> without_gross_outliers(const Variables& variables, In<float> values) {
  const ScratchScope scope;
  const Index n = values.cols;
  const Index most = std::min({kMaxOutliers, std::max<Index>(3, n / 50), n / 10});
  const View<float> squares = squared_sizes(variables, values);
  const float bars[] = {bar_of(squares.span(0), most, kJumps[0]),
                        bar_of(squares.span(1), most, kJumps[1])};
  std::vector<Index> kept;
  for (Index i = 0; i < n; ++i) {
    if (squares[0][i] <= bars[0] && squares[1][i] <= bars[1]) kept.push_back(i);
  }
  return kept;
}

}  // namespace askance
