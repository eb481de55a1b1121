#include "table/matched_table.h"

#include "compute/require.h"
#include "compute/scratch.h"
#include "table/format_inference.h"
#include "table/schema.h"

namespace askance {
namespace {

bool has_values(const Table& table, const CellReader& reader) {
  bool found = false;
  reader.scan(table, [&](double cell) { found |= !std::isnan(cell); });
  return found;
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
    // Seconds since 1970 would pass for numbers. In text, such cells are unreadable one by one.
    const bool was_time = model.kind == ColumnKind::kTime;
    if (!model.is_category() && !is_coded(column) &&
        was_time != (column.kind == ColumnKind::kTime)) {
      require(!has_values(table, CellReader(column)), "column '", model.name, "' held ",
              was_time ? "dates or times" : "numbers", " in training, and here it does not");
    }
    readers.push_back(model.reader(column, later_format(table, column, model.format)));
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
