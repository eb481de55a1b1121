#include "table/cell_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compute/require.h"
#include "table/spelling.h"

namespace askance {
namespace {

constexpr double kUnusable = std::numeric_limits<double>::infinity();

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

bool spells_missing(std::string_view text) {
  std::string folded(text.substr(0, 8));
  for (char& letter : folded)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return folded.empty() || folded == "na" || folded == "n/a" || folded == "null" ||
         folded == "none";
}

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

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (spells_missing(text)) return kMissing;
  if (text.front() == '+') text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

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

CellReader::CellReader(const Column& column) : column_(&column) {
  by_code_.reserve(column.levels.size());
  const ColumnKind kind = value_kind(column);
  for (const std::string& level : column.levels)
    by_code_.push_back(parse_value(level, kind).value_or(kUnusable));
}

CellReader::CellReader(const Column& column, const LevelIndex& levels)
    : column_(&column), levels_(&levels) {
  by_code_.reserve(column.levels.size());
  for (const std::string& level : column.levels) by_code_.push_back(position_of(level_name(level)));
}

double CellReader::position_of(const std::string& level) const {
  if (level.empty()) return kMissing;
  const auto found = levels_->find(level);
  return static_cast<double>(found != levels_->end() ? found->second : std::ssize(*levels_));
}

void CellReader::read(const Table& table, Index first, Index count, double* out) const {
  const auto& cells = column_->cells;
  const bool coded = std::holds_alternative<const int32_t*>(cells);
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
  const double* bad = std::find_if(out, out + count, [](double x) { return std::isinf(x); });
  if (bad != out + count) refuse(table.source_row(first + (bad - out)));
  if (levels_ != nullptr && !coded) {
    for (Index i = 0; i < count; ++i) out[i] = position_of(level_name(out[i], column_->kind));
  }
}

void CellReader::refuse(Index source_row) const {
  const std::string place = sentence(row_name(source_row), " of column '", column_->name, "'");
  require(!column_->levels.empty(), place,
          " is infinite; replace inf with a number, or with NaN for a gap");
  const ColumnKind kind = value_kind(*column_);
  throw InputError(sentence(
      place, " is '", column_->levels[checked_code(*column_, source_row)], "', which is not ",
      kind == ColumnKind::kTime      ? "a date such as 2024-01-31"
      : kind == ColumnKind::kBoolean ? "true or false"
                                     : "a finite number",
      "; correct it, or mark the column as categorical or ignored when fitting"));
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
