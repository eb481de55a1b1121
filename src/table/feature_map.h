#pragma once

#include "table/imputer.h"
#include "table/schema.h"

namespace askance {

inline constexpr Index kTileRows = 128;

// What Scaling needs to know about a feature.
struct FeatureInfo {
  Index column;  // among the used ones
  bool coded;
  double span;
};

// From any table with the training columns to features without gaps. A model that has a target
// also gets a flag for each column that had gaps in training, since a gap can be informative.
class FeatureMap {
 public:
  FeatureMap() = default;
  FeatureMap(const Table& table, const ColumnOptions& options, std::span<const float> target,
             Random random, ThreadPool& pool)
      : FeatureMap(table, options, target, false, random, pool) {}
  // For an `InputMap`. A category with many levels is only their frequency here, and text is used.
  static FeatureMap with_tokens(const Table& table, const ColumnOptions& options, Random random,
                                ThreadPool& pool) {
    return {table, options, {}, true, random, pool};
  }
  // For a model that makes its own features, and so needs no imputer.
  explicit FeatureMap(Schema schema);

  Index stored_rows() const { return imputer_.stored_rows(); }
  const Schema& schema() const { return schema_; }
  const std::vector<FeatureInfo>& info() const { return info_; }
  Index features() const { return std::ssize(info_); }

  // (features, n), in scratch memory. `own_first` is as in ColumnModel::encode.
  template <class T>
  View<T> encode(In<double> cells, Index own_first = -1) const;

  template <class T>
  View<T> encode(const MatchedTable& table, Index first, Index count) const {
    return encode<T>(table.cells(first, count), table.own() ? first : -1);
  }

  // (features, all the table's rows)
  Matrix<float> encode_all(const MatchedTable& table, ThreadPool& pool) const;

  void serialize(const Node& node);

 private:
  FeatureMap(const Table& table, const ColumnOptions& options, std::span<const float> target,
             bool tokens, Random random, ThreadPool& pool);
  void describe();

  Schema schema_;
  Imputer imputer_;
  bool flags_missing_ = false;
  std::vector<FeatureInfo> info_;
};

}  // namespace askance
