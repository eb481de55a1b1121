#include "table/feature_map.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kFillerSample = 640;

}  // namespace

FeatureMap::FeatureMap(const Table& table, const ColumnOptions& options,
                       std::span<const float> target, Random random, Team& team)
    : schema_(table, options, target, random.fork(0), team), flags_gaps_(!target.empty()) {
  const ScratchScope scope;
  const MatchedTable sample(schema_,
                            table.select(random.fork(1).choose(kFillerSample, table.rows())));
  const View<float> features = scratch<float>(schema_.features(), sample.rows());
  schema_.encode(sample.cells(0, sample.rows()), features, -1);
  filler_ = GapFiller(schema_, features, random.fork(2));
  describe();
}

void FeatureMap::describe() {
  for (Index u = 0; u < schema_.used_count(); ++u) {
    const ColumnModel& column = schema_.used_column(u);
    info_.insert(info_.end(), column.width(), {u, column.coded(), column.span()});
    // A time itself is a quantity like any other. Only its cycles are a code.
    if (column.kind == ColumnKind::kTime)
      info_[schema_.first_feature(u)].coded = column.is_constant();
  }
  for (Index u = 0; u < schema_.used_count() && flags_gaps_; ++u) {
    if (schema_.used_column(u).gaps > 0) info_.push_back({u, true, 1});
  }
}

template <class T>
View<T> FeatureMap::encode(In<double> cells, Index own_first) const {
  const View<T> out = scratch<T>(features(), cells.cols);
  schema_.encode(cells, out, own_first);
  filler_.fill_gaps(out.top(schema_.features()));
  for (Index f = schema_.features(); f < features(); ++f) {
    for (Index i = 0; i < cells.cols; ++i)
      out[f][i] = std::isnan(cells[info_[f].column][i]) ? 1 : 0;
  }
  return out;
}

template View<float> FeatureMap::encode(In<double>, Index) const;
template View<double> FeatureMap::encode(In<double>, Index) const;

Matrix<float> FeatureMap::encode_all(const MatchedTable& table, Team& team) const {
  Matrix<float> out(features(), table.rows());
  team.for_ranges(table.rows(), kTileRows, [&](Index first, Index count) {
    copy(out.col_range(first, count), encode<float>(table, first, count));
  });
  return out;
}

void FeatureMap::serialize(const Node& node) {
  schema_.serialize(node);
  filler_.serialize(node.child("filler"), schema_.features());
  node.field("flags_gaps", flags_gaps_);
  if (node.loading()) describe();
}

}  // namespace askance
