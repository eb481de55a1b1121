#include "table/schema.h"

#include "askance/limits.h"
#include "compute/scratch.h"
#include "store/archive.h"
#include "table/column_fitting.h"
#include "table/spelling.h"

namespace askance {
namespace {

constexpr Index kMedianSample = 4096;
// Neighbours in a row-major array share cache lines, so one thread takes several.
constexpr Index kColumnsATask = 8;

std::unordered_map<std::string_view, const Column*> by_name(const Table& table) {
  std::unordered_map<std::string_view, const Column*> columns;
  for (const Column& column : table.columns()) {
    require(columns.emplace(column.name, &column).second, "two columns are named '", column.name,
            "'");
  }
  return columns;
}

bool is_all_gaps(const Table& table, const Column& column) {
  if (std::holds_alternative<const int32_t*>(column.cells)) {
    const std::vector<Index> counts = count_codes(table, column);
    for (size_t code = 0; code < counts.size(); ++code) {
      if (counts[code] > 0 && !std::isnan(parse_number(column.levels[code]).value_or(0)))
        return false;
    }
    return true;
  }
  bool empty = true;
  CellReader(column).scan(table, [&](double cell) { empty &= std::isnan(cell); });
  return empty;
}

}  // namespace

Schema::Schema(const Table& table, const ColumnOptions& options, std::span<const float> target,
               Random random, Team& team)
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
  team.for_ranges(std::ssize(columns_), kColumnsATask, [&](Index first, Index count) {
    for (Index c = first; c < first + count; ++c) {
      columns_[c] = fit_column(table, sample, c, options, target);
    }
  });
  lay_out();
}

void Schema::lay_out() {
  first_feature_ = {0};
  for (Index c = 0; c < std::ssize(columns_); ++c) {
    if (!columns_[c].used()) continue;
    used_.push_back(c);
    first_feature_.push_back(features() + columns_[c].width());
  }
  require(!used_.empty(),
          "no column can be used: each is empty, ignored, an identifier or free text");
  require(features() <= limits::kFeatures, "the columns need ", features(),
          " features, and the limit is ", limits::kFeatures);
}

std::vector<CellReader> Schema::match(const Table& table) const {
  const bool use_names = named_ && table.named();
  require(use_names || table.columns().size() == columns_.size(), "the table has ",
          table.columns().size(), " columns, and the model was fitted on ", columns_.size());
  const auto known = use_names ? by_name(table) : decltype(by_name(table))();
  std::vector<CellReader> readers;
  readers.reserve(used_.size());
  for (const Index c : used_) {
    const ColumnModel& model = columns_[c];
    require(!use_names || known.contains(model.name), "the table lacks the column '", model.name,
            "'");
    const Column& column = use_names ? *known.at(model.name) : table.columns()[c];
    const bool was_time = model.kind == ColumnKind::kTime;
    if (!model.is_category() && was_time != (value_kind(column) == ColumnKind::kTime)) {
      require(is_all_gaps(table, column), "column '", model.name, "' held ",
              was_time ? "dates or times" : "numbers", " in training, and here it does not");
    }
    readers.push_back(model.reader(column));
  }
  return readers;
}

void Schema::serialize(const Node& node) {
  node.bounded("rows", rows_, 2, Index{1} << 48);
  node.field("named", named_);
  node.list("columns", columns_, limits::kColumns,
            [](const Node& item, ColumnModel& column) { column.serialize(item); });
  if (node.loading()) lay_out();
}

void hash_rows(uint64_t* keys, In<double> cells) {
  std::fill_n(keys, cells.cols, 0);
  for (Index u = 0; u < cells.rows; ++u) {
    const double* row = cells[u];
    for (Index i = 0; i < cells.cols; ++i) {
      const auto bits = std::bit_cast<uint64_t>(row[i]);
      const uint64_t mixed = (keys[i] ^ bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
      keys[i] = mixed ^ (mixed >> 29);
    }
  }
}

View<double> MatchedTable::cells(Index first, Index count) const {
  const View<double> out = scratch<double>(std::ssize(readers_), count);
  for (Index u = 0; u < out.rows; ++u) readers_[u].read(table_, first, count, out[u]);
  return out;
}

}  // namespace askance
