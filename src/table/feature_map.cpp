#include "table/feature_map.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {

FeatureMap::FeatureMap(const Table& table, const ColumnOptions& options,
                       std::span<const float> target, bool tokens, Random random, ThreadPool& pool)
    : schema_(table, options, target, random.fork(0), pool, tokens),
      flags_missing_(tokens || !target.empty()) {
  const ScratchScope scope;
  const MatchedTable sample(schema_,
                            table.select(random.fork(1).choose(Imputer::kMaxRows, table.rows())));
  const View<float> features = scratch<float>(schema_.features(), sample.rows());
  schema_.encode(sample.cells(0, sample.rows()), features, -1);
  imputer_ = Imputer(schema_.first_features(), features, random.fork(2));
  describe();
}

FeatureMap::FeatureMap(Schema schema) : schema_(std::move(schema)) { describe(); }

void FeatureMap::describe() {
  for (Index u = 0; u < schema_.used_count(); ++u) {
    const ColumnModel& column = schema_.used_column(u);
    info_.insert(info_.end(), column.width(), {u, column.coded(), column.span()});
    // A time itself is a quantity like any other. Only its cycles are a code.
    if (column.kind == ColumnKind::kTime)
      info_[schema_.first_feature(u)].coded = column.is_constant();
  }
  for (Index u = 0; u < schema_.used_count() && flags_missing_; ++u) {
    if (schema_.used_column(u).gaps > 0) info_.push_back({u, true, 1});
  }
}

template <class T>
View<T> FeatureMap::encode(In<double> cells, Index own_first) const {
  const View<T> out = scratch<T>(features(), cells.cols);
  schema_.encode(cells, out, own_first);
  imputer_.impute(out.top(schema_.features()));
  for (Index f = schema_.features(); f < features(); ++f) {
    for (Index i = 0; i < cells.cols; ++i)
      out[f][i] = std::isnan(cells[info_[f].column][i]) ? 1 : 0;
  }
  return out;
}

template View<float> FeatureMap::encode(In<double>, Index) const;
template View<double> FeatureMap::encode(In<double>, Index) const;

Matrix<float> FeatureMap::encode_all(const MatchedTable& table, ThreadPool& pool) const {
  Matrix<float> out(features(), table.rows());
  pool.for_ranges(table.rows(), kTileRows, [&](Index first, Index count) {
    copy(out.col_range(first, count), encode<float>(table, first, count));
  });
  return out;
}

void FeatureMap::serialize(const Node& node) {
  schema_.serialize(node);
  imputer_.serialize(node.child("imputer"), schema_.features());
  node.field("flags_missing", flags_missing_);
  if (node.loading()) describe();
}

}  // namespace askance
