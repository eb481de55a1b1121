#include "models/inputs/input_map.h"

#include <numeric>

#include "askance/limits.h"
#include "table/worded_table.h"
#include "tasks/training_rows.h"

namespace askance {
namespace {

constexpr double kDay = 86400;

// How far a time is through a cycle, with about unit variance. Longer cycles than a day move a day
// at a time, and weeks begin on Monday.
float calendar_feature(double time, double period) {
  if (std::isnan(time)) return 0;
  const double since_monday = period == 7 * kDay ? time + 3 * kDay : time;
  const double stepped = period > kDay ? kDay * (std::floor(since_monday / kDay) + 0.5) : time;
  return static_cast<float>(3.5 * (stepped / period - std::floor(stepped / period) - 0.5));
}

}  // namespace

InputMap::InputMap(const FeatureMap& map, const Table& table, Index classes,
                   const InputRecipe& recipe, Random random, ThreadPool& pool)
    : map_(&map) {
  shape_.classes = classes;
  fit_scaling(scaling_, ScalingKind::kSoft, map, table, random, pool);
  for (Index u = 0; u < map.schema().used_count(); ++u) {
    const ColumnModel& column = map.schema().used_column(u);
    if (std::ssize(column.levels) >= recipe.min_levels) {
      const Index common = std::ranges::count_if(
          column.counts, [&](Index rows) { return rows >= recipe.min_embedded_rows; });
      const bool one_hot = column.coding == LevelCoding::kOneHot;
      sources_.push_back({u, false, one_hot ? 0 : std::min(common, recipe.max_embedded)});
    }
    const Index words = column.vocabulary.size();
    if (words > 0) sources_.push_back({u, true, std::min(words, recipe.max_embedded_words)});
  }
  lay_out();
}

void InputMap::lay_out() {
  const Schema& schema = map_->schema();
  shape_.features = map_->features();
  for (Index u = 0; u < schema.used_count(); ++u) {
    if (schema.used_column(u).kind != ColumnKind::kTime) continue;
    shape_.positions.push_back(schema.first_feature(u));
    shape_.features += has_calendar_ ? std::ssize(schema.used_column(u).cycles) : 0;
  }
  for (const Source& source : sources_) {
    const ColumnModel& column = schema.used_column(source.column);
    shape_.columns.push_back(
        {.first_slot = shape_.slots,
         .slots = source.words ? column.vocabulary.slots() : 1,
         .size = source.words ? column.vocabulary.size() : std::ssize(column.levels),
         .embedded = source.embedded,
         .first_encoding = shape_.features,
         .first_feature = schema.first_feature(source.column),
         .width = source.words ? 0 : column.width()});
    require(shape_.columns.back().size >= std::max<Index>(source.embedded, 1),
            "the model file is damaged: column '", column.name, "' lacks its tokens");
    shape_.slots += shape_.columns.back().slots;
    shape_.features += shape_.encodings();
  }
  require(shape_.width() <= limits::kFeatures, "the columns need ", shape_.width(),
          " features, and the limit is ", limits::kFeatures);
}

Inputs<float> InputMap::encode_plain(In<double> cells, In<float> mapped) const {
  const Schema& schema = map_->schema();
  const Inputs<float> out{scratch_zeros<float>(shape_.features, cells.cols),
                          scratch<float>(shape_.slots, cells.cols)};
  scaling_.apply(out.features.top(mapped.rows), mapped);
  for (Index u = 0, f = mapped.rows; u < schema.used_count() && has_calendar_; ++u) {
    if (schema.used_column(u).kind != ColumnKind::kTime) continue;
    for (const double period : schema.used_column(u).cycles) {
      std::ranges::transform(cells.span(u), out.features[f++],
                             [&](double time) { return calendar_feature(time, period); });
    }
  }
  for (size_t s = 0; s < sources_.size(); ++s) {
    const TokenColumn& column = shape_.columns[s];
    const Index u = sources_[s].column;
    for (Index slot = 0; slot < column.slots; ++slot) {
      const Index row = sources_[s].words ? schema.first_word_row(u) + slot : u;
      std::ranges::transform(
          cells.span(row), out.tokens[column.first_slot + slot], [&](double cell) {
            return cell < static_cast<double>(column.size) ? static_cast<float>(cell) : -1;
          });
    }
  }
  return out;
}

Inputs<float> InputMap::encode(In<double> cells, In<float> mapped) const {
  const Inputs<float> out = encode_plain(cells, mapped);
  for (size_t s = 0; s < sources_.size(); ++s) {
    const TokenColumn& column = shape_.columns[s];
    for (Index e = 0; e < shape_.encodings(); ++e) {
      for (Index i = 0; i < cells.cols; ++i) {
        out.features[column.first_encoding + e][i] = sources_[s].encoding.encode(
            e, out.tokens[column.first_slot] + i, column.slots, out.tokens.stride);
      }
    }
  }
  return out;
}

Examples InputMap::learn(const Table& table, std::span<const float> target,
                         std::span<const double> weights, std::vector<uint64_t> keys,
                         ThreadPool& pool) {
  const ScratchScope scope;
  const Schema& schema = map_->schema();
  const WordedTable worded(schema, table);
  const View<double> stranger = worded.cells(0, 1);
  for (const Source& source : sources_) {
    const auto unseen = static_cast<double>(schema.used_column(source.column).levels.size());
    if (!source.words) stranger[source.column][0] = unseen;
  }
  const View<float> unseen = encode_plain(stranger, map_->encode<float>(stranger)).features;
  shape_.unseen.resize(shape_.features);
  for (Index f = 0; f < shape_.features; ++f) shape_.unseen[f] = unseen[f][0];

  Examples examples{shape_, RowStore<float>(table.rows(), shape_.width()), std::move(keys)};
  double mean_weight = 0;
  for (const double weight : weights) mean_weight += weight / static_cast<double>(weights.size());
  pool.for_ranges(table.rows(), kTileRows, [&](Index first, Index count) {
    const View<double> cells = worded.cells(first, count);
    const Inputs<float> inputs = encode_plain(cells, map_->encode<float>(cells, first));
    const View<float> rows = examples.rows.values().row_range(first, count);
    transpose(rows.left(shape_.features), inputs.features);
    transpose(rows.col_range(shape_.weight() + 1, shape_.slots), inputs.tokens);
    for (Index i = 0; i < count; ++i) {
      rows[i][shape_.target()] = target[first + i];
      // The floor keeps a weight from rounding to zero.
      rows[i][shape_.weight()] =
          weights.empty() ? 1
                          : static_cast<float>(std::max(weights[first + i] / mean_weight, 1e-12));
    }
  });
  std::vector<Index> all(table.rows());
  std::iota(all.begin(), all.end(), 0);
  const Matrix<float> targets = encoded_targets(examples, all);
  pool.for_each(std::ssize(sources_), [&](Index s) {
    sources_[s].encoding = TargetEncoding(examples, targets, shape_.columns[s], all);
  });
  return examples;
}

void InputMap::serialize(const Node& node, const FeatureMap& map) {
  scaling_.serialize(node.child("scaling"), map.features());
  node.field("has_calendar", has_calendar_);
  node.bounded("classes", shape_.classes, 0, limits::kCategoryLevels);
  const Index columns = map.schema().used_count();
  node.list("tokens", sources_, 2 * columns, [&](const Node& item, Source& source) {
    item.bounded("column", source.column, 0, columns - 1);
    item.field("words", source.words);
    item.bounded("embedded", source.embedded, 0, limits::kCategoryLevels);
  });
  if (node.loading()) {
    map_ = &map;
    lay_out();
  }
  for (size_t s = 0; s < sources_.size(); ++s)
    sources_[s].encoding.serialize(node.child("tokens").child(std::to_string(s)), shape_,
                                   shape_.columns[s]);
}

}  // namespace askance
