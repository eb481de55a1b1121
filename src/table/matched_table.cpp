#include "table/matched_table.h"

#include "compute/require.h"
#include "compute/scratch.h"
#include "table/schema.h"
#include "table/spelling.h"

namespace askance {
namespace {

bool is_all_missing(const Table& table, const Column& column) {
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

// A reader for each used column.
std::vector<CellReader> match(const Schema& schema, const Table& table) {
  const bool use_names = schema.named() && table.named();
  require(use_names || table.columns().size() == schema.columns().size(), "the table has ",
          table.columns().size(), " columns, and the model was fitted on ",
          schema.columns().size());
  const auto known = use_names ? by_name(table) : decltype(by_name(table))();
  std::vector<CellReader> readers;
  readers.reserve(schema.used().size());
  for (const Index c : schema.used()) {
    const ColumnModel& model = schema.columns()[c];
    require(!use_names || known.contains(model.name), "the table lacks the column '", model.name,
            "'");
    const Column& column = use_names ? *known.at(model.name) : table.columns()[c];
    const bool was_time = model.kind == ColumnKind::kTime;
    if (!model.is_category() && was_time != (value_kind(column) == ColumnKind::kTime)) {
      require(is_all_missing(table, column), "column '", model.name, "' held ",
              was_time ? "dates or times" : "numbers", " in training, and here it does not");
    }
    readers.push_back(model.reader(column));
  }
  return readers;
}

std::vector<double> read_all(const CellReader& reader, const Table& table) {
  std::vector<double> out(table.rows());
  reader.read(table, 0, table.rows(), out.data());
  return out;
}

}  // namespace

std::unordered_map<std::string_view, const Column*> by_name(const Table& table) {
  std::unordered_map<std::string_view, const Column*> columns;
  for (const Column& column : table.columns()) {
    require(columns.emplace(column.name, &column).second, "two columns are named '", column.name,
            "'");
  }
  return columns;
}

MatchedTable::MatchedTable(const Schema& schema, Table table, bool own)
    : table_(std::move(table)), readers_(match(schema, table_)), own_(own) {}

View<double> MatchedTable::cells(Index first, Index count) const {
  const View<double> out = scratch<double>(std::ssize(readers_), count);
  for (Index u = 0; u < out.rows; ++u) readers_[u].read(table_, first, count, out[u]);
  return out;
}

std::vector<double> MatchedTable::column(Index u, std::vector<Index> rows) const {
  return read_all(readers_[u], table_.select(std::move(rows)));
}

std::vector<double> MatchedTable::column(Index u) const { return read_all(readers_[u], table_); }

}  // namespace askance
