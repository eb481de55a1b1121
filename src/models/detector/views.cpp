#include "models/detector/views.h"

#include "compute/arithmetic.h"
#include "gp/kmeans.h"
#include "models/detector/gross_outliers.h"
#include "store/archive.h"

namespace askance {
namespace {

// Beyond this many rows, a tile's values leave the cache.
constexpr Index kMaxTileRows = 4096;

// The largest of each column, softly, so that two strange cells outrank one.
void soft_maximum(float* out, View<float> surprisals) {
  SoftmaxColumns<float>{surprisals, out}.run();
}

}  // namespace

Views::Views(const Variables& variables, In<float> values, std::span<const Index> rows,
             const DetectorRecipe& recipe, bool kept, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  In<float> own = pick_columns(values, rows);
  const std::vector<Index> ordinary = without_gross_outliers(variables, own);
  if (std::ssize(ordinary) < own.cols) own = pick_columns(own, ordinary);
  cells = CellView(variables, own, recipe.cells, pool);
  encoder = EncoderView(variables, own, recipe, random.fork(0), pool);
  if (kept) encoder.fit_explainer(variables, own, random.fork(1), pool);
  neighbours = NeighbourView(variables, own, recipe.neighbours, pool);
  conditional = ConditionalView(variables, own, recipe.forests, random.fork(2), pool);
}

Index Views::tile_rows(Index rows) const {
  return std::min({DetectorEncoder::tile_rows(encoder.layout().first.back()), kMaxTileRows,
                   std::max<Index>(256, ceil_div(rows, 4))});
}

void Views::score(View<float> scores, const Variables& variables, In<float> values) const {
  fill(scores, 0);
  {
    const ScratchScope scope;
    encoder.score(scores, encoder.encode(variables, values));
  }
  neighbours.score(scores[kNeighbourScore], values);
  const ScratchScope scope;
  const CellView::Scores alone = cells.score(variables, values);
  soft_maximum(scores[kExtremeCellScore], alone.surprisals);
  copy(scores.row(kCellRarityScore), alone.rarity);
  if (conditional.empty()) return;
  const ConditionalView::Scores given = conditional.score(variables, values);
  soft_maximum(scores[kWorstFitScore], given.surprisals);
  copy(scores.row(kTotalFitScore), given.total);
}

void Views::serialize(const Node& node, const Variables& variables, ThreadPool& pool) {
  encoder.serialize(node.child("encoder"), variables);
  cells.serialize(node.child("cells"), variables);
  neighbours.serialize(node.child("neighbours"), variables.size(), pool);
  conditional.serialize(node.child("conditional"), variables);
}

}  // namespace askance
