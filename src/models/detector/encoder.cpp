#include "models/detector/encoder.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxGroups = 4;
constexpr Index kFolds = 10;
// From this many rows on, some can be spared for calibration alone, which is exact.
constexpr Index kLargeTable = 10'000;
constexpr Index kEnoughCalibration = 2000;
constexpr Index kMaxCalibration = 5000;

// Scores the first `wanted` of `folds` runs of rows, each by an encoder of the others.
void score_folds(float* out, In<float> rows, Index folds, Index wanted,
                 const std::vector<FeatureInfo>& info, Random random, ThreadPool& pool) {
  pool.for_each(wanted, [&](Index fold) {
    const Index first = fold * rows.cols / folds;
    const Index end = (fold + 1) * rows.cols / folds;
    const Matrix<float> others(rows.rows, rows.cols - (end - first));
    copy(others.left(first), rows.left(first));
    copy(others.col_range(first, rows.cols - end), rows.col_range(end, rows.cols - end));
    fit_encoder(others, info, random.fork(fold), pool)
        .score_all(out + first, rows.col_range(first, end - first), pool);
  });
}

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

CrossFit fit_on_normal_rows(In<float> rows, const std::vector<FeatureInfo>& info,
                            bool score_every_row, Random random, ThreadPool& pool) {
  const Index n = rows.cols;
  CrossFit fit{{}, std::vector<float>(n), 0};
  if (n < kLargeTable) {
    const Index folds = std::min(kFolds, n);
    const Index wanted =
        score_every_row ? folds : std::min(folds, ceil_div(kEnoughCalibration * folds, n));
    fit.encoder = fit_encoder(rows, info, random.fork(0), pool);
    score_folds(fit.scores.data(), rows, folds, wanted, info, random.fork(1), pool);
    fit.calibrating = wanted * n / folds;
  } else {
    fit.calibrating =
        std::clamp(n - (kMaxEncoderRows - kMaxCalibration), kEnoughCalibration, kMaxCalibration);
    const In<float> rest = rows.col_range(fit.calibrating, n - fit.calibrating);
    fit.encoder = fit_encoder(rest, info, random.fork(0), pool);
    fit.encoder.score_all(fit.scores.data(), rows.left(fit.calibrating), pool);
    if (score_every_row)
      score_folds(&fit.scores[fit.calibrating], rest, 2, 2, info, random.fork(1), pool);
  }
  if (!score_every_row) fit.scores.resize(fit.calibrating);
  return fit;
}

}  // namespace askance
