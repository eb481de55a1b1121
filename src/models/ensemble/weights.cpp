#include "models/ensemble/weights.h"

#include <numeric>

#include "compute/arithmetic.h"

namespace askance {
namespace {

constexpr Index kTile = 128;
constexpr Index kCrpsLevels = 16;

// A mixture's CDF and density are linear in its weights w. So a row's CRPS is a quadratic form in
// w, and these terms serve every choice of weights.
struct Terms {
  Matrix<double> products;   // (families * families, rows)
  Matrix<double> densities;  // (families, rows)
};

Terms terms_of(const std::vector<Matrix<double>>& predictions, std::span<const double> y,
               const TargetSpace& space, ThreadPool& pool) {
  const Index count = std::ssize(predictions);
  Terms terms{Matrix<double>(count * count, std::ssize(y)), Matrix<double>(count, std::ssize(y))};
  const Matrix<double> even =
      mix(predictions, std::vector(predictions.size(), 1 / static_cast<double>(count)));
  pool.for_ranges(std::ssize(y), kTile, [&](Index first, Index n) {
    const auto tile = [&](View<double> all) { return Prediction::over(all.col_range(first, n)); };
    const std::span<const double> own = y.subspan(first, n);
    const TargetSpace::CrpsRule rule = space.crps_rule(tile(even).mixture, own, kCrpsLevels);
    const View<double> weighted = scratch_like(rule.widths);
    std::vector<View<double>> misses;
    for (Index a = 0; a < count; ++a) {
      misses.push_back(cdf_rows(tile(predictions[a]).mixture, rule.latents));
      add(misses[a], rule.steps, -1);
      Hadamard<double>{weighted, misses[a], rule.widths}.run();
      for (Index b = 0; b <= a; ++b) {
        for (const Index pair : {a * count + b, b * count + a})
          ColumnDots<double>{terms.products[pair] + first, weighted, misses[b]}.run();
      }
      double* densities = terms.densities[a] + first;
      space.log_density(densities, tile(predictions[a]).mixture, own);
      // In standardised units, where one floor suits every target.
      for (Index i = 0; i < n; ++i) {
        const bool has_units = !space.support().has_mass_at(own[i]);
        densities[i] = std::exp(densities[i]) / (has_units ? space.scale().slope(own[i]) : 1);
      }
    }
  });
  return terms;
}

// Picks families one at a time, with replacement. Row i counts `repeats[i]` times.
std::vector<double> pick_greedily(const Terms& terms, In<double> repeats, Index total) {
  const Index count = terms.densities.rows;
  std::vector<double> products(count * count);
  AddRowDots<double>{products.data(), terms.products, repeats.repeated(count * count)}.run();
  std::vector<double> picks(count);
  const View<double> mixed = scratch_like(repeats);
  const auto loss_with = [&](Index extra, Index made) {
    const auto weight = [&](Index a) {
      return (picks[a] + (a == extra ? 1 : 0)) / static_cast<double>(made + 1);
    };
    double crps = 1e-300;
    fill(mixed, std::exp(kMinLogDensity));
    for (Index a = 0; a < count; ++a) {
      add(mixed, terms.densities.row(a), weight(a));
      for (Index b = 0; b < count; ++b) crps += weight(a) * weight(b) * products[a * count + b];
    }
    Apply<double>{mixed, mixed, Function::kLog}.run();
    return std::log(crps) - kDensityWeight * dot<double>(mixed, repeats) / dot<double>(repeats);
  };
  std::vector<double> losses(count);
  for (Index made = 0; made < total; ++made) {
    for (Index a = 0; a < count; ++a) losses[a] = loss_with(a, made);
    ++picks[std::ranges::min_element(losses) - losses.begin()];
  }
  return picks;
}

}  // namespace

Weighing choose_weights(const std::vector<Matrix<double>>& predictions, std::span<const double> y,
                        const TargetSpace& space, const RegressorRecipe& recipe, Random random,
                        ThreadPool& pool) {
  const Index count = std::ssize(predictions);
  const Index rows = std::ssize(y);
  const Terms terms = terms_of(predictions, y, space, pool);
  std::vector<std::vector<double>> picks(recipe.weight_samples);
  pool.for_each(recipe.weight_samples, [&](Index sample) {
    const View<double> repeats = scratch_zeros<double>(1, rows);
    Random own = random.fork(sample);
    for (Index draw = 0; draw < rows; ++draw) ++repeats[0][own.below(rows)];
    picks[sample] = pick_greedily(terms, repeats, recipe.greedy_picks);
  });
  Weighing out{std::vector<double>(count), {}};
  for (Index a = 0; a < count; ++a) {
    for (const std::vector<double>& own : picks)
      out.weights[a] += own[a] / static_cast<double>(recipe.weight_samples * recipe.greedy_picks);
    out.crps.push_back(dot<double>(terms.products.row(a * count + a)) / static_cast<double>(rows));
  }
  // Held-out rows cannot tell near rivals apart, and an even mixture of those is the safer bet.
  const double near = (1 + recipe.rival_margin) * std::ranges::min(out.crps);
  const auto rivals = std::ranges::count_if(out.crps, [&](double crps) { return crps <= near; });
  for (Index a = 0; a < count; ++a) {
    const double even = out.crps[a] <= near ? 1 / static_cast<double>(rivals) : 0;
    out.weights[a] = std::lerp(out.weights[a], even, recipe.even_share);
  }
  return out;
}

void drop_light_weights(std::vector<double>& weights, double least) {
  for (double& weight : weights) weight = weight < least ? 0 : weight;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
}

Matrix<double> mix(const std::vector<Matrix<double>>& predictions,
                   std::span<const double> weights) {
  Index components = 0;
  for (size_t a = 0; a < predictions.size(); ++a)
    components += weights[a] > 0 ? Prediction::over(predictions[a]).mixture.components() : 0;
  Matrix<double> mixed(Prediction::storage_rows(components), predictions[0].cols);
  Index first = 0;
  for (size_t a = 0; a < predictions.size(); ++a) {
    if (weights[a] == 0) continue;
    const Mixture<double> part = Prediction::over(predictions[a]).mixture;
    const Mixture<double> out = Prediction::over(mixed).mixture.row_range(first, part.components());
    copy(out, part);
    rescale(out.weights, weights[a]);
    first += part.components();
  }
  normalise_weights(Prediction::over(mixed).mixture);
  return mixed;
}

}  // namespace askance
