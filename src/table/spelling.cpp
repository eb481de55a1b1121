#include "table/spelling.h"

#include <algorithm>
#include <cmath>

#include "table/number_text.h"
#include "table/scanner.h"
#include "table/time_text.h"

namespace askance {
namespace {

constexpr std::string_view kMissingWords[] = {
    "na",      "n/a",    "n.a.",   "nan",    "-nan",    "nat",     "<na>",
    "null",    "(null)", "none",   "nil",    "missing", "\\n",     "?",
    "-",       "--",     "\u2013", "\u2014", ".",       "#n/a",    "#div/0!",
    "#value!", "#ref!",  "#name?", "#num!",  "#null!",  "#spill!", "#calc!"};
constexpr size_t kLongestMissingWord =
    std::ranges::max(kMissingWords, {}, &std::string_view::size).size();
constexpr std::string_view kWideSpaces[] = {"\u00a0", "\u202f", "\u2009", "\u3000"};

// The bytes of the space at one end of a text, or 0.
size_t space_at(std::string_view text, bool front) {
  if (text.empty()) return 0;
  const auto byte = static_cast<unsigned char>(front ? text.front() : text.back());
  if (byte < 0x80) return byte == ' ' || byte == 0 || (byte >= '\t' && byte <= '\r') ? 1 : 0;
  for (const std::string_view space : kWideSpaces) {
    if (front ? text.starts_with(space) : text.ends_with(space)) return space.size();
  }
  return 0;
}

std::optional<double> number_or_clock(std::string_view text, const ColumnFormat& format) {
  const std::optional<NumberText> number = split_number(text);
  if (!number) return parse_clock(text);
  const std::optional<double> value = number->value(format.decimal == "," ? ',' : '.');
  // Beside 12%, a bare 0.12 may or may not be the same quantity.
  const bool bare = number->unit.empty() && (format.unit != "%" || value == 0);
  return bare || equal_ignoring_case(number->unit, format.unit) ? value : std::nullopt;
}

std::optional<double> value_of(std::string_view text, const ColumnFormat& format) {
  if (format.kind == ColumnKind::kTime) {
    const std::optional<DateText> date = split_date(text);
    return date ? date->seconds(format.date_order) : std::nullopt;
  }
  if (format.kind == ColumnKind::kNumber) {
    if (const std::optional<double> value = number_or_clock(text, format)) return value;
    // A column of 0 and 1 may come back as false and true.
    if (text.size() < 4) return std::nullopt;
  }
  if (const std::optional<bool> truth = parse_boolean(text)) return *truth ? 1 : 0;
  const double digit = parse_plain_number(text).value_or(-1);
  if (format.kind == ColumnKind::kBoolean && (digit == 0 || digit == 1)) return digit;
  return std::nullopt;
}

}  // namespace

std::string_view without_spaces(std::string_view text) {
  while (const size_t size = space_at(text, true)) text.remove_prefix(size);
  while (const size_t size = space_at(text, false)) text.remove_suffix(size);
  return text;
}

std::string folded_level(std::string_view text) {
  std::string joined;
  while (!text.empty()) {
    const size_t space = space_at(text, true);
    if (space == 0) joined += text[0];
    text.remove_prefix(std::max<size_t>(space, 1));
  }
  return in_lower_case(joined);
}

bool is_among(std::string_view text, const std::vector<std::string>& words) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return equal_ignoring_case(text, trimmed(word)); });
}

bool spells_missing(std::string_view text) {
  text = trimmed(text);
  return text.empty() || (text.size() <= kLongestMissingWord && !is_digit(text[0]) &&
                          std::ranges::any_of(kMissingWords, [&](std::string_view word) {
                            return equal_ignoring_case(text, word);
                          }));
}

bool is_missing(std::string_view text, const ColumnFormat& format) {
  text = trimmed(text);
  // No program spells NaN or NaT as these names are spelt.
  const bool name = format.kind == ColumnKind::kCategory && (text == "Nan" || text == "Nat");
  return is_among(text, format.missing) ||
         (spells_missing(text) && !name && !is_among(text, format.literal));
}

std::vector<double> missing_numbers(const ColumnFormat& format) {
  std::vector<double> numbers;
  for (const std::string& word : format.missing) {
    const std::optional<double> number = parse_plain_number(trimmed(word));
    if (number && format.kind == ColumnKind::kNumber) numbers.push_back(*number);
  }
  return numbers;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const auto is = [&](std::string_view word) { return equal_ignoring_case(text, word); };
  if (is("true") || is("yes") || is("t") || is("y")) return true;
  if (is("false") || is("no") || is("f") || is("n")) return false;
  return std::nullopt;
}

double parse_value(std::string_view text, const ColumnFormat& format) {
  if (is_missing(text, format)) return kMissing;
  if (!holds_values(format.kind)) return 0;
  const std::optional<double> value = value_of(trimmed(text), format);
  if (!value) return kUnreadable;
  for (const double sentinel : missing_numbers(format)) {
    if (*value == sentinel) return kMissing;
  }
  return std::isfinite(*value) ? *value : kUnreadable;
}

}  // namespace askance
