#include "models/detector/encoder.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxGroups = 4;

}  // namespace

void DetectorEncoder::score(float* out, In<float> rows) const {
  std::fill_n(out, rows.cols, 0.F);
  for (const LatentGroup& group : groups_) group.add_scores(out, rows);
}

void DetectorEncoder::score_all(float* out, In<float> rows, ThreadPool& pool) const {
  pool.for_ranges(rows.cols, tile_rows(rows.rows), [&](Index first, Index count) {
    score(out + first, rows.col_range(first, count));
  });
}

Index DetectorEncoder::stored_rows() const {
  Index rows = 0;
  for (const LatentGroup& group : groups_) rows += group.stored_rows();
  return rows;
}

void DetectorEncoder::serialize(const Node& node, Index features) {
  node.list("groups", groups_, kMaxGroups,
            [&](const Node& item, LatentGroup& group) { group.serialize(item, features); });
}

DetectorEncoder fit_encoder(In<float> rows, const std::vector<FeatureInfo>& info, Random random,
                            ThreadPool& pool, const EncoderRecipe& recipe) {
  std::vector<LatentGroup> groups(2);
  pool.for_each(2, [&](Index g) {
    groups[g] = LatentGroup(
        {g == 0 ? ColumnWarp::Kind::kRange : ColumnWarp::Kind::kAsinh, false, rows, info, pool},
        0.5);
    groups[g].fit_metric(rows, g == 0 ? 0 : recipe.metric_clusters, recipe.metric_shrinkage,
                         random.fork(2 * g), pool);
    groups[g].place_in_clusters(rows, recipe, random.fork(2 * g + 1), pool);
  });
  DetectorEncoder encoder;
  for (LatentGroup& group : groups) encoder.add(std::move(group));
  return encoder;
}

}  // namespace askance
