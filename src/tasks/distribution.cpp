#include <unordered_map>

#include "compute/arithmetic.h"
#include "compute/product.h"
#include "models/intervals.h"
#include "tasks/predictor.h"

namespace askance {
namespace {

// A highest-density region is made of cells of equal mass.
constexpr double kMinCells = 200;
constexpr double kMaxCells = 4000;

struct Spread {
  double mean;
  double variance;
  double model_share;
};

template <class Pick>
std::vector<double> map_spread(const PredictiveRows& rows, const Runtime& runtime,
                               const Pick& pick) {
  const TargetSpace space = rows.model->space();
  std::vector<double> out(rows.rows);
  rows.for_each(runtime, [&](const Prediction& p, Index first) {
    const View<double> latent = moments(p.mixture);
    const View<double> both = space.moments(p.mixture);
    for (Index i = 0; i < both.cols; ++i) {
      const double model_share = std::min(p.model_variance[i] / latent[1][i], 1.0);
      out[first + i] = pick(Spread{both[0][i], both[1][i], model_share});
    }
  });
  return out;
}

using Query = void (TargetSpace::*)(double*, const Mixture<double>&, std::span<const double>) const;

std::vector<double> at_targets(const PredictiveRows& rows, Query query, std::span<const double> y,
                               const Runtime& runtime) {
  require(std::ssize(y) == rows.rows, "there are ", y.size(), " targets for ", rows.rows, " rows");
  const TargetSpace space = rows.model->space();
  std::vector<double> out(rows.rows);
  rows.for_each(runtime, [&](const Prediction& p, Index first) {
    const std::span<const double> own = y.subspan(first, p.mixture.cols());
    const View<double> results = scratch<double>(1, p.mixture.cols());
    (space.*query)(results[0], p.mixture, own);
    for (Index i = 0; i < results.cols; ++i)
      out[first + i] = std::isnan(own[i]) ? own[i] : results[0][i];
  });
  return out;
}

// The narrowest `kept` of the cells between consecutive edges, joined where they touch. The cells
// on one point of a lattice share its spacing among them.
std::vector<Interval> densest_cells(std::span<const double> edges, Index kept, double spacing) {
  std::vector<std::pair<double, Index>> cells;  // width and position
  for (Index cell = 0; cell + 1 < std::ssize(edges); ++cell) {
    const double width = edges[cell + 1] - edges[cell];
    const auto [low, high] = std::equal_range(edges.begin(), edges.end(), edges[cell]);
    const auto sharing = std::max<Index>(high - low, 1);
    cells.emplace_back(width > 0 ? width : spacing / static_cast<double>(sharing), cell);
  }
  std::ranges::sort(cells);
  cells.resize(kept);
  std::ranges::sort(cells, {}, &std::pair<double, Index>::second);
  std::vector<Interval> region;
  for (const auto& [width, cell] : cells) {
    if (region.empty() || edges[cell] > region.back().high + 1.5 * spacing)
      region.push_back({edges[cell], 0});
    region.back().high = edges[cell + 1];
  }
  return region;
}

}  // namespace

Index Distribution::rows() const { return rows_->rows; }

Distribution Distribution::select(std::span<const Index> rows) const {
  const auto out =
      std::make_shared<PredictiveRows>(rows_->model, std::ssize(rows), rows_->keeps_cells);
  for (Index i = 0; i < out->rows; ++i) {
    require_between("a selected row", rows[i], 0, rows_->rows - 1);
    copy(out->kept.col_range(i, 1), rows_->kept.col_range(rows[i], 1));
    out->keys[i] = rows_->keys[rows[i]];
    out->relations[i] = rows_->relations[rows[i]];
  }
  return Distribution(out);
}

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
  return at_targets(*rows_, &TargetSpace::log_density, y, runtime);
}

std::vector<double> Distribution::cdf(std::span<const double> y, const Runtime& runtime) const {
  return at_targets(*rows_, &TargetSpace::chance_at_most, y, runtime);
}

std::vector<double> Distribution::crps(std::span<const double> y, const Runtime& runtime) const {
  return at_targets(*rows_, &TargetSpace::crps, y, runtime);
}

Array Distribution::quantile(std::span<const double> levels, const Runtime& runtime) const {
  for (const double level : levels) require_share("a quantile's level", level);
  Array out = checked_array(rows(), 1, std::ssize(levels));
  const TargetSpace space = rows_->model->space();
  rows_->for_each(runtime, [&](const Prediction& p, Index first) {
    put_rows(out, first, space.quantiles(p.mixture, levels));
  });
  return out;
}

Array Distribution::interval(double coverage, const Runtime& runtime) const {
  require_share("the coverage", coverage);
  const TargetSpace space = rows_->model->space();
  Array out = checked_array(rows(), 1, 2);
  rows_->for_each(runtime, [&](const Prediction& p, Index first) {
    const auto relations = std::span(rows_->relations).subspan(first, p.mixture.cols());
    for (const Relation relation : kRelations) {
      if (std::ranges::find(relations, relation) == relations.end()) continue;
      const View<double> ends =
          central_intervals(p.mixture, rows_->model->interval_size(coverage, relation), space);
      for (Index i = 0; i < ends.cols; ++i) {
        if (relations[i] != relation) continue;
        for (const Index side : {0, 1}) out[first + i][side] = ends[side][i];
      }
    }
  });
  return out;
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
  const TargetSpace space = rows_->model->space();
  rows_->for_each(runtime, [&](const Prediction& p, Index first) {
    const View<double> edges = scratch<double>(p.mixture.cols(), std::ssize(levels));
    transpose(edges, space.quantiles(p.mixture, levels));
    for (Index i = 0; i < edges.rows; ++i) {
      out[first + i] =
          densest_cells(edges.span(i), std::max<Index>(kept, 1), space.support().spacing());
    }
  });
  return out;
}

// A row's draws are keyed by its cells, so they ignore its neighbours; a repeated row gets new
// ones.
Array Distribution::sample(Index count, uint64_t seed, const Runtime& runtime) const {
  Array out = checked_array(rows(), 1, count);
  const TargetSpace space = rows_->model->space();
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
        out[first + i][s] = space.value(table[1][c] + table[2][c] * noise[0][s]);
      }
    }
  });
  return out;
}

}  // namespace askance
