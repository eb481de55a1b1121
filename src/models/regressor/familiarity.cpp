#include "models/regressor/familiarity.h"

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

// Bounds the memory of a very wide table's sample.
constexpr Index kSampleCells = Index{1} << 23;
constexpr Index kMinSample = 1024;

// A new row's level is unseen if no training row has it, even if the row's own copies do.
void forget_new_levels(View<double> held_out, In<double> training, const Schema& schema) {
  for (Index u = 0; u < schema.used_count(); ++u) {
    const size_t levels = schema.used_column(u).levels.size();
    if (levels == 0) continue;
    std::vector<bool> seen(levels + 1);
    for (const double cell : training.span(u)) {
      if (!std::isnan(cell)) seen[static_cast<size_t>(cell)] = true;
    }
    for (double& cell : held_out.span(u)) {
      if (!std::isnan(cell) && !seen[static_cast<size_t>(cell)]) cell = static_cast<double>(levels);
    }
  }
}

}  // namespace

Familiarity::Familiarity(const FeatureMap& map, const MatchedTable& table,
                         std::span<const uint64_t> keys, double error,
                         const FamiliarityRecipe& recipe, Random random, ThreadPool& pool)
    : broad_weight_(recipe.broad_weight),
      broad_variance_(std::pow(recipe.broad_errors * error, 2)) {
  const ScratchScope scope;
  const Schema& schema = map.schema();
  const std::vector<Index> sample = random.fork(0).choose(
      std::clamp(kSampleCells / map.features(), kMinSample, kMaxEncoderRows), table.rows());
  const Index n = std::ssize(sample);
  const View<double> cells = MatchedTable(schema, table.table().select(sample)).cells(0, n);
  std::vector<uint64_t> sampled_keys(n);
  std::ranges::transform(sample, sampled_keys.begin(), [&](Index row) { return keys[row]; });
  // As training rows, so that none counts towards the frequency of its own level.
  const auto features_of = [&](In<double> given) {
    const View<float> features = map.encode<float>(given, 0);
    drop_positions(features, schema);
    return features;
  };
  const View<float> features = features_of(cells);
  const Index each = std::min(ceil_div(n, recipe.folds), recipe.scored);
  const std::vector<Split> splits = group_splits(
      sampled_keys, std::min(recipe.folds, ceil_div(recipe.scored, each)), each, random.fork(1));
  std::vector<std::vector<float>> scores(splits.size());
  pool.for_each(std::ssize(splits), [&](Index k) {
    const View<double> held_out = picked_columns<double>(cells, splits[k].held_out);
    forget_new_levels(held_out, picked_columns<double>(cells, splits[k].training), schema);
    DetectorEncoder own = fit_encoder(picked_columns<float>(features, splits[k].training),
                                      map.info(), random.fork(2).fork(k), pool);
    scores[k].resize(held_out.cols);
    own.score_all(scores[k].data(), features_of(held_out), pool);
    // A large table can spare its held-out rows, which makes the p-values exact.
    if (splits.size() == 1) encoder_ = std::move(own);
  });
  if (splits.size() > 1) encoder_ = fit_encoder(features, map.info(), random.fork(3), pool);
  std::vector<double> all;
  for (const std::vector<float>& own : scores) all.insert(all.end(), own.begin(), own.end());
  calibrate(std::move(all));
  familiar_variance_ = std::min(latent_variance(ranks_.quantile(recipe.familiar_share)),
                                recipe.max_familiar_variance);
}

void Familiarity::drop_positions(View<float> features, const Schema& schema) const {
  for (Index u = 0; u < schema.used_count() && !sees_positions_; ++u) {
    const ColumnModel& column = schema.used_column(u);
    if (column.kind != ColumnKind::kTime || column.is_constant()) continue;
    const auto first = static_cast<float>(column.standardise(column.lowest));
    const auto last = static_cast<float>(column.standardise(column.highest));
    for (float& position : features.span(schema.first_feature(u)))
      position = std::min(position - first, 0.F) + std::max(position - last, 0.F);
  }
}

View<float> Familiarity::score(In<float> features, const Schema& schema) const {
  const View<float> scores = scratch<float>(1, features.cols);
  const ScratchScope scope;
  const View<float> own = scratch<float>(features.rows, features.cols);
  copy(own, features);
  drop_positions(own, schema);
  encoder_.score(scores[0], own);
  return scores;
}

void Familiarity::score_cells(double* out, In<double> cells, const FeatureMap& map) const {
  const ScratchScope scope;
  std::ranges::copy(score(map.encode<float>(cells), map.schema()).span(), out);
  for (Index u = 0; u < map.schema().used_count(); ++u) {
    for (Index i = 0; i < cells.cols; ++i) {
      if (is_unreadable(cells[u][i])) out[i] = std::max(out[i], ranks_.quantile(1) + 1);
    }
  }
}

void Familiarity::add_broad_component(const Prediction& out, In<float> scores,
                                      std::span<const Departure> departures) const {
  const ScratchScope scope;
  const Index last = out.mixture.components() - 1;
  const Mixture<double> members = out.mixture.row_range(0, last);
  const View<double> both = moments(members);
  const View<double> kept = scratch<double>(1, scores.cols);
  for (Index i = 0; i < scores.cols; ++i) {
    const double excess = std::max(latent_variance(scores[0][i]) - familiar_variance_, 0.0) /
                          (1 - familiar_variance_);
    // A new entity is unfamiliar by nature, and held-out entities have shown what that costs.
    const double weight = departures[i].unseen != 0 ? 0 : broad_weight_ * excess * excess;
    kept[0][i] = 1 - weight;
    out.mixture.weights[last][i] = weight;
    out.mixture.means[last][i] = both[0][i];
    out.mixture.variances[last][i] = both[1][i] + broad_variance_;
    out.model_variance[i] += weight * broad_variance_;
  }
  Hadamard<double>{members.weights, members.weights, kept.repeated(last)}.run();
}

void Familiarity::serialize(const Node& node, Index features) {
  encoder_.serialize(node.child("encoder"), features);
  ranks_.serialize(node.child("calibration"));
  node.field("sees_positions", sees_positions_);
  node.bounded("familiar_variance", familiar_variance_, 0, 0.999);
  node.bounded("broad_weight", broad_weight_, 0, 1);
  node.bounded("broad_variance", broad_variance_, 0, 1e250);
}

}  // namespace askance
