#include "table/cell_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compute/require.h"
#include "table/spelling.h"

namespace askance {
namespace {

int32_t checked_code(const Column& column, Index source_row) {
  const int32_t code = std::get<const int32_t*>(column.cells)[source_row * column.stride];
  if (code >= std::ssize(column.levels)) {
    throw InputError(
        sentence(row_name(source_row), " of column '", column.name, "' has a code with no level"));
  }
  return code;
}

template <class T>
void read_values(const T* cells, Index stride, const Table& table, Index first, Index count,
                 double* out) {
  for (Index i = 0; i < count; ++i) out[i] = cells[table.source_row(first + i) * stride];
}

}  // namespace

std::string level_name(double value, ColumnKind kind) {
  if (std::isnan(value)) return {};
  if (kind == ColumnKind::kBoolean) return value != 0 ? "true" : "false";
  char text[32];
  // A whole number is written out, as it is in a file: 100000, not 1e+05.
  const bool whole = value == std::floor(value) && std::abs(value) < 1e18;
  return {text, whole ? std::to_chars(text, std::end(text), static_cast<int64_t>(value)).ptr
                      : std::to_chars(text, std::end(text), value).ptr};
}

std::string level_name(std::string_view text) { return std::string(trimmed(text)); }

std::string row_name(Index source_row) {
  return sentence("row ", source_row + 1, " (index ", source_row, ")");
}

CellReader::CellReader(const Column& column)
    : CellReader(column, column.format.value_or(ColumnFormat{.kind = ColumnKind::kNumber})) {}

CellReader::CellReader(const Column& column, const ColumnFormat& format)
    : column_(&column), sentinels_(missing_numbers(format)) {
  by_code_.reserve(column.levels.size());
  for (const std::string& text : column.levels) {
    const double value = parse_value(text, format);
    by_code_.push_back(is_unreadable(value) ? INFINITY : value);
  }
}

CellReader::CellReader(const Column& column, const LevelIndex& levels)
    : CellReader(column, [&levels](const std::string& level) {
        const auto found = levels.find(level);
        return static_cast<double>(found != levels.end() ? found->second : std::ssize(levels));
      }) {}

CellReader::CellReader(const Column& column, LevelPosition position_of)
    : column_(&column), level_position_(std::move(position_of)) {
  by_code_.reserve(column.levels.size());
  for (const std::string& text : column.levels)
    by_code_.push_back(this->position_of(level_name(text)));
}

double CellReader::position_of(const std::string& level) const {
  return level.empty() ? kMissing : level_position_(level);
}

void CellReader::read(const Table& table, Index first, Index count, double* out) const {
  const auto& cells = column_->cells;
  const bool coded = is_coded(*column_);
  if (coded) {
    for (Index i = 0; i < count; ++i) {
      const int32_t code = checked_code(*column_, table.source_row(first + i));
      out[i] = code < 0 ? kMissing : by_code_[code];
    }
  } else if (std::holds_alternative<const double*>(cells)) {
    read_values(std::get<const double*>(cells), column_->stride, table, first, count, out);
  } else {
    read_values(std::get<const float*>(cells), column_->stride, table, first, count, out);
  }
  for (const double sentinel : sentinels_) std::replace(out, out + count, sentinel, kMissing);
  if (level_position_ && !coded) {
    for (Index i = 0; i < count; ++i) out[i] = position_of(level_name(out[i], column_->kind));
  }
  for (Index i = 0; i < count; ++i) {
    if (!std::isinf(out[i])) continue;
    out[i] = kUnreadable;
    table.note_unreadable(*column_, table.source_row(first + i));
  }
}

std::vector<Index> count_codes(const Table& table, const Column& column) {
  std::vector<Index> counts(column.levels.size());
  for (Index row = 0; row < table.rows(); ++row) {
    const int32_t code = checked_code(column, table.source_row(row));
    if (code >= 0) ++counts[code];
  }
  return counts;
}

}  // namespace askance
