#include "trees/column_models.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kBinningSample = 4096;

}  // namespace

ColumnModels::ColumnModels(In<float> cells, std::span<const ColumnRole> roles,
                           const ForestRecipe& recipe, Random random, ThreadPool& pool)
    : binnings_(cells.rows), forests_(cells.rows) {
  require(cells.rows + ColumnForest::kMaxEncodings <= Tree::kMaxFeatures, "the table needs ",
          cells.rows, " column models, and the limit is ",
          Tree::kMaxFeatures - ColumnForest::kMaxEncodings);
  const Matrix<uint8_t> bins(cells.rows, cells.cols);
  pool.for_each(cells.rows, [&](Index c) {
    if (roles[c].levels == 0)
      binnings_[c] = Binning(cells.span(c).first(std::min(cells.cols, kBinningSample)));
    binnings_[c].apply(bins[c], cells.span(c));
  });
  pool.for_each(cells.rows, [&](Index c) {
    if (roles[c].predicted) forests_[c] = {c, cells, bins, roles, recipe, random.fork(c)};
  });
}

View<uint8_t> ColumnModels::bin(In<float> cells) const {
  const View<uint8_t> bins = scratch<uint8_t>(cells.rows + ColumnForest::kMaxEncodings, cells.cols);
  for (Index c = 0; c < cells.rows; ++c) binnings_[c].apply(bins[c], cells.span(c));
  return bins;
}

void ColumnModels::serialize(const Node& node, Index columns) {
  node.list("binnings", binnings_, columns,
            [](const Node& item, Binning& binning) { binning.serialize(item); });
  node.list("forests", forests_, columns,
            [&](const Node& item, ColumnForest& forest) { forest.serialize(item, columns); });
  require(binnings_.size() == forests_.size() && (empty() || std::ssize(forests_) == columns),
          "the model file is damaged: its column models do not match its columns");
}

}  // namespace askance
