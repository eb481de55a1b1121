#include <numbers>
#include <numeric>
#include <unordered_map>

#include "compute/arithmetic.h"
#include "tasks/predictor.h"

namespace askance {
namespace {

// Quadrature, where the target's scale is warped and closed forms do not apply.
constexpr Index kMomentNodes = 41;
constexpr double kMomentReach = 6;
constexpr Index kScoreLevels = 160;
// A highest-density region is made of cells of equal mass.
constexpr double kMinCells = 200;
constexpr double kMaxCells = 4000;

struct Spread {
  double mean;
  double variance;
  double model_share;
};

Spread warped_moments(const Mixture<double>& m, Index i, const TargetScale& scale, double middle) {
  const double origin = scale.restore(middle);
  double mass = 0;
  double first = 0;
  double second = 0;
  for (Index node = 0; node < kMomentNodes; ++node) {
    const double z = kMomentReach * (2 * static_cast<double>(node) / (kMomentNodes - 1) - 1);
    const double height = std::exp(-z * z / 2);
    for (Index c = 0; c < m.components(); ++c) {
      const double weight = height * m.weights[c][i];
      const double value = scale.restore(m.means[c][i] + z * std::sqrt(m.variances[c][i])) - origin;
      mass += weight;
      first += weight * value;
      second += weight * value * value;
    }
  }
  return {origin + first / mass, std::max(second / mass - std::pow(first / mass, 2), 0.0), 0};
}

template <class Pick>
std::vector<double> map_spread(const PredictiveRows& rows, const Runtime& runtime,
                               const Pick& pick) {
  const TargetScale& scale = rows.model->scale;
  std::vector<double> out(rows.rows);
  rows.for_each(runtime, [&](const Prediction& p, Index first) {
    const View<double> both = moments(p.mixture);
    for (Index i = 0; i < both.cols; ++i) {
      Spread spread = scale.warped() ? warped_moments(p.mixture, i, scale, both[0][i])
                                     : Spread{scale.restore(both[0][i]),
                                              both[1][i] / std::pow(scale.slope(0), 2), 0};
      spread.model_share = std::min(p.model_variance[i] / both[1][i], 1.0);
      out[first + i] = pick(spread);
    }
  });
  return out;
}

// Calls evaluate(mixture, the tile's targets, the same standardised, results) on each tile.
template <class Evaluate>
std::vector<double> at_targets(const PredictiveRows& rows, std::span<const double> y,
                               const Runtime& runtime, const Evaluate& evaluate) {
  require(std::ssize(y) == rows.rows, "there are ", y.size(), " targets for ", rows.rows, " rows");
  std::vector<double> out(rows.rows);
  rows.for_each(runtime, [&](const Prediction& p, Index first) {
    const std::span<const double> own = y.subspan(first, p.mixture.cols());
    const View<double> results = scratch_zeros<double>(1, p.mixture.cols());
    evaluate(p.mixture, own, standardised(rows.model->scale, own)[0], results[0]);
    for (Index i = 0; i < results.cols; ++i)
      out[first + i] = std::isnan(own[i]) ? own[i] : results[0][i];
  });
  return out;
}

View<double> restored_quantiles(const Mixture<double>& mixture, std::span<const double> levels,
                                const TargetScale& scale) {
  const View<double> out = quantiles(mixture, levels);
  for (Index l = 0; l < out.rows; ++l) {
    for (double& value : out.span(l)) value = scale.restore(value);
  }
  return out;
}

// The integral of (F(t) - [t > y])^2, by a two-point Gauss rule between consecutive quantiles and
// y. The levels crowd towards 0 and 1, since a thin tail can reach across orders of magnitude.
void add_warped_crps(double* out, const Mixture<double>& m, std::span<const double> y,
                     const TargetScale& scale) {
  std::vector<double> levels = midpoints(kScoreLevels);
  for (double& level : levels)
    level -= std::sin(2 * std::numbers::pi * level) / (2 * std::numbers::pi);
  const View<double> q = restored_quantiles(m, levels, scale);
  // The quantiles, with y in its place among them
  const auto edge = [&](Index l, Index i) {
    return std::min(std::max(y[i], l > 0 ? q[l - 1][i] : -1e300), l < q.rows ? q[l][i] : 1e300);
  };
  const View<double> nodes = scratch<double>(1, q.cols);
  const View<double> below = scratch_like(nodes);
  for (Index l = 0; l < q.rows; ++l) {
    for (const double side : {-std::numbers::inv_sqrt3, std::numbers::inv_sqrt3}) {
      const ScratchScope scope;
      for (Index i = 0; i < q.cols; ++i)
        nodes[0][i] = std::lerp(edge(l, i), edge(l + 1, i), (1 + side) / 2);
      MixtureCdf<double>{below[0], m, standardised(scale, nodes.span())[0]}.run();
      for (Index i = 0; i < q.cols; ++i) {
        const double miss = below[0][i] - (nodes[0][i] > y[i] ? 1 : 0);
        out[i] += miss * miss * (edge(l + 1, i) - edge(l, i)) / 2;
      }
    }
  }
}

// The narrowest `kept` of the cells between consecutive edges, joined where they touch.
std::vector<Interval> densest_cells(In<double> edges, Index col, Index kept) {
  const auto width = [&](Index cell) { return edges[cell + 1][col] - edges[cell][col]; };
  std::vector<Index> cells(edges.rows - 1);
  std::iota(cells.begin(), cells.end(), 0);
  std::ranges::stable_sort(cells, {}, width);
  cells.resize(kept);
  std::ranges::sort(cells);
  std::vector<Interval> region;
  for (Index i = 0; i < kept; ++i) {
    if (i == 0 || cells[i] > cells[i - 1] + 1) region.push_back({edges[cells[i]][col], 0});
    region.back().high = edges[cells[i] + 1][col];
  }
  return region;
}

}  // namespace

Index Distribution::rows() const { return rows_->rows; }

std::vector<double> Distribution::mean(const Runtime& runtime) const {
  return map_spread(*rows_, runtime, [](Spread s) { return s.mean; });
}

std::vector<double> Distribution::deviation(const Runtime& runtime) const {
  return map_spread(*rows_, runtime, [](Spread s) { return std::sqrt(s.variance); });
}

std::vector<double> Distribution::model_deviation(const Runtime& runtime) const {
  return map_spread(*rows_, runtime,
                    [](Spread s) { return std::sqrt(s.variance * s.model_share); });
}

std::vector<double> Distribution::noise_deviation(const Runtime& runtime) const {
  return map_spread(*rows_, runtime,
                    [](Spread s) { return std::sqrt(s.variance * (1 - s.model_share)); });
}

std::vector<double> Distribution::log_density(std::span<const double> y,
                                              const Runtime& runtime) const {
  return at_targets(*rows_, y, runtime,
                    [&](const Mixture<double>& m, auto own, const double* standard, double* out) {
                      MixtureLogDensity<double>{out, m, standard}.run();
                      for (Index i = 0; i < m.cols(); ++i)
                        out[i] += std::log(rows_->model->scale.slope(own[i]));
                    });
}

std::vector<double> Distribution::cdf(std::span<const double> y, const Runtime& runtime) const {
  return at_targets(*rows_, y, runtime,
                    [](const Mixture<double>& m, auto, const double* standard, double* out) {
                      MixtureCdf<double>{out, m, standard}.run();
                    });
}

std::vector<double> Distribution::crps(std::span<const double> y, const Runtime& runtime) const {
  const TargetScale& scale = rows_->model->scale;
  return at_targets(*rows_, y, runtime,
                    [&](const Mixture<double>& m, auto own, const double* standard, double* out) {
                      if (scale.warped()) return add_warped_crps(out, m, own, scale);
                      MixtureCrps<double>{out, m, standard}.run();
                      for (Index i = 0; i < m.cols(); ++i) out[i] /= scale.slope(0);
                    });
}

Array Distribution::quantile(std::span<const double> levels, const Runtime& runtime) const {
  for (const double level : levels) require_share("a quantile's level", level);
  Array out = checked_array(rows(), 1, std::ssize(levels));
  rows_->for_each(runtime, [&](const Prediction& p, Index first) {
    put_rows(out, first, restored_quantiles(p.mixture, levels, rows_->model->scale));
  });
  return out;
}

Array Distribution::interval(double coverage, const Runtime& runtime) const {
  require_share("the coverage", coverage);
  const double mass = std::min(rows_->model->calibrated(coverage), 1 - 1e-12);
  const double levels[] = {(1 - mass) / 2, (1 + mass) / 2};
  return quantile(levels, runtime);
}

std::vector<std::vector<Interval>> Distribution::highest_density(double coverage,
                                                                 const Runtime& runtime) const {
  require_share("the coverage", coverage);
  const double cells = std::round(std::clamp(4 / (1 - coverage), kMinCells, kMaxCells));
  const auto kept = static_cast<Index>(std::ceil(coverage * cells - 1e-9));
  std::vector<double> levels(static_cast<size_t>(cells) + 1);
  for (size_t i = 0; i < levels.size(); ++i)
    levels[i] = std::clamp(static_cast<double>(i) / cells, 1e-7, 1 - 1e-7);
  std::vector<std::vector<Interval>> out(rows());
  rows_->for_each(runtime, [&](const Prediction& p, Index first) {
    const View<double> edges = restored_quantiles(p.mixture, levels, rows_->model->scale);
    for (Index i = 0; i < edges.cols; ++i)
      out[first + i] = densest_cells(edges, i, std::max<Index>(kept, 1));
  });
  return out;
}

// A row's draws are keyed by its cells, so they ignore its neighbours; a repeated row gets new
// ones.
Array Distribution::sample(Index count, uint64_t seed, const Runtime& runtime) const {
  Array out = checked_array(rows(), 1, count);
  std::vector<Index> repeats;
  std::unordered_map<uint64_t, Index> seen;
  for (const uint64_t key : rows_->keys) repeats.push_back(seen[key]++);
  rows_->for_each(runtime, [&](const Prediction& p, Index first) {
    const Mixture<double>& m = p.mixture;
    const View<double> table =
        scratch<double>(3, m.components());  // cumulative weights, means, deviations
    const View<double> noise = scratch<double>(1, count);
    for (Index i = 0; i < m.cols(); ++i) {
      double mass = 0;
      for (Index c = 0; c < m.components(); ++c) {
        table[0][c] = mass += m.weights[c][i];
        table[1][c] = m.means[c][i];
        table[2][c] = std::sqrt(m.variances[c][i]);
      }
      Random random =
          Random(seed).fork(static_cast<Index>(rows_->keys[first + i])).fork(repeats[first + i]);
      FillNormal<double>{noise, random}.run();
      for (Index s = 0; s < count; ++s) {
        const Index c =
            std::upper_bound(table[0], table[0] + table.cols - 1, mass * random.uniform()) -
            table[0];
        out[first + i][s] = rows_->model->scale.restore(table[1][c] + table[2][c] * noise[0][s]);
      }
    }
  });
  return out;
}

}  // namespace askance
