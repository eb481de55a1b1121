#include "table/schema.h"

#include "askance/limits.h"
#include "store/archive.h"
#include "table/column_fitting.h"

namespace askance {
namespace {

constexpr Index kMedianSample = 4096;
// Neighbours in a row-major array share cache lines, so one thread takes several.
constexpr Index kColumnsATask = 8;

}  // namespace

Schema::Schema(const Table& table, const ColumnOptions& options, std::span<const float> target,
               Random random, ThreadPool& pool, bool tokens)
    : columns_(table.columns().size()), rows_(whole_rows(table)), named_(table.named()) {
  require(table.rows() >= 2, "at least 2 rows are needed to fit a model, and the table has ",
          table.rows(), " (n_samples = ", table.rows(), ")");
  require(!columns_.empty(), "the table has no columns");
  const auto known = by_name(table);
  for (const auto* names : {&options.ignore, &options.categorical}) {
    for (const std::string& name : *names)
      require(known.contains(name), "the table has no column '", name, "'");
  }
  std::vector<Index> picks = random.choose(kMedianSample, table.rows());
  std::sort(picks.begin(), picks.end());
  const Table sample = table.select(std::move(picks));
  const LevelCoding coding = tokens           ? LevelCoding::kFrequency
                             : target.empty() ? LevelCoding::kSigns
                                              : LevelCoding::kTargetEncoding;
  pool.for_ranges(std::ssize(columns_), kColumnsATask, [&](Index first, Index count) {
    for (Index c = first; c < first + count; ++c) {
      columns_[c] = fit_column(table, sample, c, options, tokens || !target.empty());
      columns_[c].fit_coding(coding, table, table.columns()[c], target);
      if (tokens) columns_[c].fit_words(table, table.columns()[c]);
    }
  });
  lay_out();
}

void Schema::lay_out() {
  first_feature_ = first_slot_ = {0};
  for (Index c = 0; c < std::ssize(columns_); ++c) {
    if (!columns_[c].used()) continue;
    used_.push_back(c);
    first_feature_.push_back(features() + columns_[c].width());
    first_slot_.push_back(first_slot_.back() + columns_[c].vocabulary.slots());
  }
  require(!used_.empty(),
          "no column can be used: each is empty, ignored, an identifier or free text");
  require(features() + first_slot_.back() <= limits::kFeatures, "the columns need ",
          features() + first_slot_.back(), " features, and the limit is ", limits::kFeatures);
}

void Schema::serialize(const Node& node) {
  node.bounded("rows", rows_, 2, Index{1} << 48);
  node.field("named", named_);
  node.list("columns", columns_, limits::kColumns,
            [](const Node& item, ColumnModel& column) { column.serialize(item); });
  if (node.loading()) lay_out();
}

}  // namespace askance
