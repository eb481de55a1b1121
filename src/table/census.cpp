#include "askance/census.h"

#include <cmath>

#include "askance/limits.h"
#include "compute/thread_pool.h"
#include "store/archive.h"
#include "table/column_fitting.h"
#include "table/spelling.h"

namespace askance {
namespace {

constexpr Index kMaxRows = Index{1} << 48;

void widen_range(ColumnCensus& column, double low, Index at_low, double high, Index at_high) {
  if (column.values == 0 || low < column.lowest) {
    column.lowest = low;
    column.at_lowest = 0;
  }
  if (column.values == 0 || high > column.highest) {
    column.highest = high;
    column.at_highest = 0;
  }
  column.at_lowest += low == column.lowest ? at_low : 0;
  column.at_highest += high == column.highest ? at_high : 0;
}

ColumnCensus count_column(const Table& part, const Column& column, const ColumnOptions& options) {
  ColumnCensus census{column.name};
  if (lists(options.ignore, column.name)) return census;
  // One part cannot tell what its text holds, so without a format the texts are counted.
  const ColumnKind kind = column.format ? column.format->kind : column.kind;
  if (!holds_values(kind) || lists(options.categorical, column.name)) {
    census.levels = count_levels(part, column);
  } else {
    CellReader(column).scan(part, [&](double cell) {
      census.unreadable += is_unreadable(cell) ? 1 : 0;
      if (std::isnan(cell)) return;
      if (census.values == 0 || cell <= census.lowest || cell >= census.highest)
        widen_range(census, cell, 1, cell, 1);
      ++census.values;
    });
  }
  return census;
}

void serialize_census(const Node& root, Index& rows, std::vector<ColumnCensus>& columns) {
  root.bounded("rows", rows, 0, kMaxRows);
  root.list("columns", columns, limits::kColumns, [&](const Node& node, ColumnCensus& column) {
    node.field("name", column.name);
    node.bounded("values", column.values, 0, rows);
    node.field("lowest", column.lowest);
    node.field("highest", column.highest);
    node.bounded("at_lowest", column.at_lowest, 0, rows);
    node.bounded("at_highest", column.at_highest, 0, rows);
    node.bounded("unreadable", column.unreadable, 0, rows);
    node.field("crowded", column.crowded);
    std::vector<std::string> levels;
    std::vector<Index> counts;
    for (const auto& [level, count] : column.levels) {
      levels.push_back(level);
      counts.push_back(count);
    }
    node.field("levels", levels);
    node.field("counts", counts);
    require(levels.size() == counts.size(), "the census is damaged");
    for (size_t i = 0; i < levels.size() && node.loading(); ++i) {
      require_between("a level's count", counts[i], 1, rows);
      column.levels[levels[i]] = counts[i];
    }
  });
}

}  // namespace

ColumnCensus census_of_values(const ColumnCensus& texts, const ColumnFormat& format) {
  ColumnCensus census{texts.name};
  for (const auto& [text, count] : texts.levels) {
    const double value = parse_value(text, format);
    census.unreadable += is_unreadable(value) ? count : 0;
    if (std::isnan(value)) continue;
    widen_range(census, value, count, value, count);
    census.values += count;
  }
  return census;
}

Census::Census(const Table& part, const ColumnOptions& options, const Runtime& runtime)
    : rows_(part.rows()), columns_(part.columns().size()) {
  ThreadPool pool(runtime);
  pool.for_each(std::ssize(columns_),
                [&](Index c) { columns_[c] = count_column(part, part.columns()[c], options); });
  forget_crowded_columns();
}

void Census::merge(const Census& other) {
  if (other.rows_ == 0) return;
  if (rows_ == 0) {
    *this = other;
    return;
  }
  require(
      std::ranges::equal(columns_, other.columns_, {}, &ColumnCensus::name, &ColumnCensus::name),
      "the parts of the table have different columns");
  rows_ += other.rows_;
  for (size_t c = 0; c < columns_.size(); ++c) {
    ColumnCensus& column = columns_[c];
    const ColumnCensus& more = other.columns_[c];
    if (more.values > 0)
      widen_range(column, more.lowest, more.at_lowest, more.highest, more.at_highest);
    column.values += more.values;
    column.unreadable += more.unreadable;
    column.crowded |= more.crowded;
    if (column.crowded) {
      column.levels = LevelIndex();
    } else {
      for (const auto& [level, count] : more.levels) column.levels[level] += count;
    }
  }
  forget_crowded_columns();
}

// All columns share one allowance, so that memory does not grow with the number of identifiers.
void Census::forget_crowded_columns() {
  const auto size = [](const ColumnCensus& column) { return std::ssize(column.levels); };
  Index total = 0;
  for (const ColumnCensus& column : columns_) total += size(column);
  while (total > limits::kCategoryLevels) {
    ColumnCensus& largest = *std::ranges::max_element(columns_, {}, size);
    total -= size(largest);
    largest.levels = LevelIndex();
    largest.crowded = true;
  }
}

std::string Census::to_bytes() const {
  Archive archive;
  Census copy = *this;
  serialize_census(archive.writer(), copy.rows_, copy.columns_);
  return archive.to_bytes();
}

Census Census::from_bytes(std::string_view bytes) {
  Archive archive = Archive::from_bytes(bytes);
  Census census;
  serialize_census(archive.reader(), census.rows_, census.columns_);
  return census;
}

}  // namespace askance
