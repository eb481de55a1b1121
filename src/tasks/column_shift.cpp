#include "tasks/column_shift.h"

#include "compute/kernel_rows.h"
#include "compute/scratch.h"
#include "table/level_codes.h"

namespace askance {
namespace {

constexpr Index kPoints = 9;
constexpr float kLengthscale = 0.2F;  // in ranks between 0 and 1

// The cells that have one value.
struct Tie {
  double value = 0;
  double rows[2] = {};  // in the reference and in the batch

  double pooled() const { return rows[0] + rows[1]; }
};

struct Tally {
  Tally(std::span<const double> cells, Index split)
      : sizes{static_cast<double>(split), static_cast<double>(std::ssize(cells) - split)},
        tie_of(cells.size(), -1) {
    std::vector<std::pair<double, Index>> sorted;
    for (Index i = 0; i < std::ssize(cells); ++i) {
      if (std::isnan(cells[i])) {
        ++missing.rows[i < split ? 0 : 1];
      } else {
        sorted.emplace_back(cells[i], i);
      }
    }
    std::ranges::sort(sorted);
    for (const auto& [value, i] : sorted) {
      if (ties.empty() || ties.back().value != value) ties.push_back({value});
      ++ties.back().rows[i < split ? 0 : 1];
      tie_of[i] = std::ssize(ties) - 1;
    }
  }

  // How much more of the batch than of the reference these cells are.
  double excess(const Tie& tie) const { return tie.rows[1] / sizes[1] - tie.rows[0] / sizes[0]; }

  double median(Index side) const {
    double below = 0;
    for (const Tie& tie : ties) {
      below += tie.rows[side];
      if (below > 0 && 2 * below >= sizes[side] - missing.rows[side]) return tie.value;
    }
    return NAN;
  }

  // The last row of a description marks the missing cells, whose other rows are blank.
  void mark_missing(ColumnDrift& found, View<float> description) const {
    found.missing = {missing.rows[0] / sizes[0], missing.rows[1] / sizes[1]};
    for (Index i = 0; i < description.cols; ++i) {
      if (tie_of[i] < 0) fill(description.col_range(i, 1), 0);
      description[description.rows - 1][i] = tie_of[i] < 0 ? 1 : 0;
    }
  }

  double sizes[2];
  Tie missing;
  std::vector<Tie> ties;  // in order
  std::vector<Index> tie_of;
};

}  // namespace

View<float> describe_numbers(ColumnDrift& found, std::span<const double> cells, Index split) {
  const Tally tally(cells, split);
  const double known = static_cast<double>(cells.size()) - tally.missing.pooled();
  std::vector<float> middles;
  double below = 0;
  double excess = tally.excess(tally.missing);
  double most = std::max(excess, 0.0);
  double least = std::min(excess, 0.0);
  for (const Tie& tie : tally.ties) {
    middles.push_back(static_cast<float>((below + tie.pooled() / 2) / known) / kLengthscale);
    below += tie.pooled();
    excess += tally.excess(tie);
    most = std::max(most, excess);
    least = std::min(least, excess);
  }
  found.effect = most - least;
  found.median = {tally.median(0), tally.median(1)};

  const View<float> out = scratch<float>(kPoints + 1, std::ssize(cells));
  const View<float> ranks = scratch<float>(1, out.cols);
  const View<float> points = scratch<float>(kPoints, 1);
  std::ranges::transform(tally.tie_of, ranks[0],
                         [&](Index tie) { return tie < 0 ? 0 : middles[tie]; });
  for (Index m = 0; m < kPoints; ++m)
    points[m][0] = static_cast<float>(m) / ((kPoints - 1) * kLengthscale);
  AdditiveKernel<float>{out.top(kPoints), points, ranks}.run();
  tally.mark_missing(found, out);
  return out;
}

View<float> describe_levels(ColumnDrift& found, std::span<const double> cells, Index split) {
  const Tally tally(cells, split);
  // Among thousands of rare levels, any two samples differ. So those count as one level, but for
  // the new ones beyond the share of reference rows that were alone in their level.
  std::vector<Tie> ranked = tally.ties;
  std::ranges::stable_sort(ranked, std::greater(), &Tie::pooled);
  double distance = std::abs(tally.excess(tally.missing));
  double rare = 0;
  double surplus = 0;
  for (Index k = 0; k < std::ssize(ranked); ++k) {
    const Tie& tie = ranked[k];
    (k < kMaxOneHotLevels ? distance : rare) +=
        k < kMaxOneHotLevels ? std::abs(tally.excess(tie)) : tally.excess(tie);
    surplus += tie.rows[0] == 0 ? tally.excess(tie) : tie.rows[0] == 1 ? -1 / tally.sizes[0] : 0;
  }
  found.effect = std::max((distance + std::abs(rare)) / 2, surplus);
  found.median = {NAN, NAN};

  const Index levels = std::ssize(ranked);
  const View<float> out = scratch<float>(level_code_width(levels) + 1, std::ssize(cells));
  for (Index i = 0; i < out.cols; ++i) {
    const Index level = tally.tie_of[i];
    if (level < 0) continue;
    encode_level(out.col_range(i, 1), level, levels,
                 commonness(tally.ties[level].pooled() - 1, ranked[0].pooled()));
  }
  tally.mark_missing(found, out);
  return out;
}

}  // namespace askance
