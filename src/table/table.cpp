#include "askance/table.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "askance/census.h"
#include "askance/limits.h"
#include "compute/require.h"
#include "table/text_coder.h"

namespace askance {
namespace {

void require_width(Index columns) {
  require(columns <= limits::kColumns, "the table has more than the limit of ", limits::kColumns,
          " columns");
}

template <class T>
Table borrow_rows(const T* values, Index rows, Index columns) {
  require_width(columns);
  Table table(rows, false);
  for (Index c = 0; c < columns; ++c) {
    table.add({.name = "x" + std::to_string(c), .cells = values + c, .stride = columns});
  }
  return table;
}

template <class T>
Column owning(std::string name, ColumnKind kind, std::vector<T> cells, Index rows) {
  require(std::ssize(cells) == rows, "column '", name, "' has ", cells.size(),
          " rows and its table has ", rows);
  const auto owner = std::make_shared<const std::vector<T>>(std::move(cells));
  return {.name = std::move(name), .kind = kind, .cells = owner->data(), .owner = owner};
}

}  // namespace

// Noting cells as they are read spares a pass over the table. A cell may be read many times.
struct Table::UnreadableLog {
  std::mutex mutex;
  std::map<std::string, std::set<Index>> rows;
};

Table::Table(Index rows, bool named)
    : rows_(rows),
      named_(named),
      columns_(std::make_shared<std::vector<Column>>()),
      unreadable_(std::make_shared<UnreadableLog>()) {
  require(rows >= 0, "a table cannot have ", rows, " rows");
}

Table Table::from_rows(const double* values, Index rows, Index columns) {
  return borrow_rows(values, rows, columns);
}

Table Table::from_rows(const float* values, Index rows, Index columns) {
  return borrow_rows(values, rows, columns);
}

Table& Table::add(Column column) {
  require(!selection_ && !census_, "a column cannot be added to a selection of rows");
  require_width(std::ssize(*columns_) + 1);
  const bool coded = column.kind == ColumnKind::kCategory || column.kind == ColumnKind::kText;
  require(coded == std::holds_alternative<const int32_t*>(column.cells), "column '", column.name,
          "' must hold codes if it is a category or text, and values otherwise");
  if (columns_.use_count() > 1) columns_ = std::make_shared<std::vector<Column>>(*columns_);
  columns_->push_back(std::move(column));
  return *this;
}

Table& Table::add(std::string name, std::vector<double> values, ColumnKind kind) {
  return add(owning(std::move(name), kind, std::move(values), rows_));
}

Table& Table::add(std::string name, const std::vector<std::string>& values, ColumnKind kind) {
  TextCoder coder;
  std::vector<int32_t> codes;
  codes.reserve(values.size());
  for (const std::string& value : values) codes.push_back(coder.code(value));
  Column column = owning(std::move(name), kind, std::move(codes), rows_);
  column.levels.assign(coder.texts().begin(), coder.texts().end());
  return add(std::move(column));
}

Table Table::as_sample_of(Census census) const {
  require(census.rows() >= rows_ &&
              (census.rows() == 0 || std::ranges::equal(columns(), census.columns(), {},
                                                        &Column::name, &ColumnCensus::name)),
          "a census must have the columns of its sample, and at least as many rows");
  Table sample = *this;
  sample.census_ = std::make_shared<const Census>(std::move(census));
  return sample;
}

void Table::note_unreadable(const Column& column, Index source_row) const {
  const std::scoped_lock lock(unreadable_->mutex);
  unreadable_->rows[column.name].insert(source_row);
}

std::vector<UnreadableCells> Table::unreadable_cells() const {
  const std::scoped_lock lock(unreadable_->mutex);
  std::vector<UnreadableCells> found;
  for (const Column& column : columns()) {
    const auto entry = unreadable_->rows.find(column.name);
    if (entry == unreadable_->rows.end()) continue;
    const Index row = *entry->second.begin();
    const auto text_of = [&]<class T>(const T* cells) {
      const T cell = cells[row * column.stride];
      if constexpr (std::is_integral_v<T>)
        return column.levels[cell];
      else
        return sentence(cell);
    };
    found.push_back(
        {column.name, std::ssize(entry->second), row, std::visit(text_of, column.cells)});
  }
  return found;
}

Table Table::select(std::vector<Index> rows) const {
  for (Index& row : rows) {
    require(row >= 0 && row < rows_, "the table has no row ", row);
    row = source_row(row);
  }
  Table selected = *this;
  selected.rows_ = std::ssize(rows);
  selected.selection_ = std::make_shared<const std::vector<Index>>(std::move(rows));
  return selected;
}

}  // namespace askance
