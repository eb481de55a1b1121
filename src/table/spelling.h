#pragma once

#include "table/cell_reader.h"
#include "text/unicode.h"

// What one piece of text means under a column's format.
namespace askance {

// Without the spaces around it, no-break ones included.
std::string_view without_spaces(std::string_view text);
inline std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  const bool tidy = !text.empty() && is_visible(text.front()) && is_visible(text.back());
  return tidy ? text : without_spaces(text);
}

// Without spaces, and in lower case.
std::string folded_level(std::string_view text);

// Whether a trimmed text is one of the words, in any case.
bool is_among(std::string_view text, const std::vector<std::string>& words);

// Empty, or a usual word for a missing value, such as N/A, null, - or #DIV/0!.
bool spells_missing(std::string_view text);
bool is_missing(std::string_view text, const ColumnFormat& format);
// Those of `format.missing` that are numbers, which match by value.
std::vector<double> missing_numbers(const ColumnFormat& format);

// true, yes, t or y, and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

// The value, kMissing or kUnreadable. Any level of a category is 0.
double parse_value(std::string_view text, const ColumnFormat& format);

}  // namespace askance
