#include "check/vocabulary.h"

#include <chrono>
#include <cmath>
#include <cstdio>

#include "compute/require.h"
#include "table/spelling.h"

namespace askance::checking {
namespace {

uint64_t text_key(std::string_view text) {
  uint64_t key = 1;
  for (const char byte : text) key = combined(key, static_cast<unsigned char>(byte));
  return key;
}

// Adding zero makes -0 the same as 0.
uint64_t number_key(double number) { return combined(2, std::bit_cast<uint64_t>(number + 0.0)); }

uint64_t meaning_key(double number, std::string_view text, const ColumnFormat& format) {
  if (std::isnan(number) && !is_unreadable(number)) return 0;
  return holds_values(format.kind) && !std::isnan(number) ? number_key(number) : text_key(text);
}

}  // namespace

std::vector<int32_t> Vocabulary::add(const Table& table, const Column& column, bool normal) {
  std::vector<int32_t> rows(table.rows());
  const auto read = [&]<class Cell>(const Cell* cells) {
    std::vector<int32_t> of_code(column.levels.size(), -1);
    for (Index row = 0; row < table.rows(); ++row) {
      const Cell cell = cells[table.source_row(row) * column.stride];
      if constexpr (std::is_floating_point_v<Cell>) {
        rows[row] = entry_of_number(cell);
      } else if (cell < 0) {
        rows[row] = entry_of_number(kMissing);
      } else {
        if (cell >= std::ssize(of_code))
          throw InputError(sentence("column '", column.name, "' has a code with no level"));
        if (of_code[cell] < 0) of_code[cell] = entry_of_text(composed(column.levels[cell]));
        rows[row] = of_code[cell];
      }
      ++entries_[rows[row]].count;
      entries_[rows[row]].normal_count += normal ? 1 : 0;
    }
  };
  std::visit(read, column.cells);
  return rows;
}

int32_t Vocabulary::entry_of_text(const std::string& text) {
  const int32_t position = positions_.number(text_key(text));
  if (position < size()) return position;
  const double number = parse_value(text, format_);
  entries_.push_back(
      {number, meaning_key(number, text, format_), static_cast<int32_t>(texts_.size())});
  texts_.push_back(text);
  return position;
}

int32_t Vocabulary::entry_of_number(double number) {
  if (std::isnan(number)) number = kMissing;
  if (std::isinf(number) || !(std::isnan(number) || holds_values(format_.kind)))
    return entry_of_text(level_name(number, ColumnKind::kNumber));
  const int32_t position = positions_.number(number_key(number));
  if (position < size()) return position;
  for (const double declared : missing_numbers(format_))
    number = number == declared ? kMissing : number;
  entries_.push_back({number, meaning_key(number, {}, format_)});
  return position;
}

std::string Vocabulary::text(Index entry) const {
  return is_written(entry) ? texts_[entries_[entry].text]
                           : value_text(entries_[entry].number, format_);
}

uint64_t Vocabulary::meaning_of(std::string_view text) const {
  return meaning_key(parse_value(text, format_), text, format_);
}

uint64_t Vocabulary::meaning_of(double number) { return number_key(number); }

std::string value_text(double value, const ColumnFormat& format) {
  constexpr double kDay = 86400, kCalendar = 9e11;  // seconds that the calendar can count
  if (format.kind != ColumnKind::kTime || !(std::abs(value) < kCalendar))
    return level_name(value, format.kind);
  const double days = std::floor(value / kDay);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(std::lround(days)))};
  const auto seconds = static_cast<int>(value - days * kDay);
  char text[64];
  std::snprintf(text, sizeof text, "%04d-%02u-%02u %02d:%02d:%02d", static_cast<int>(date.year()),
                static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                seconds / 3600, seconds / 60 % 60, seconds % 60);
  const std::string whole = text;
  return seconds == 0 ? whole.substr(0, whole.find(' ')) : whole;
}

}  // namespace askance::checking
