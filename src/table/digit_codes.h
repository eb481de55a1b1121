#pragma once

#include "table/format_evidence.h"
#include "table/scanner.h"

// Digits that label something, and whose spelling is therefore part of what they mean.
namespace askance {

inline bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

// The digits after the decimal mark.
inline std::string_view decimals_of(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? "" : Scanner{text.substr(at + 1)}.take_while(is_digit);
}

// Programs print 1.0 for a whole number, so only a later zero counts.
inline bool has_trailing_zero(std::string_view decimals) {
  return decimals.size() > 1 && decimals.back() == '0';
}

// Whether a column that reads as numbers holds codes: 007, 008.45, 345.10 beside 345.1, phone
// numbers, IP addresses, or more digits than an integer holds. `texts` are trimmed.
bool are_digit_codes(const TextCounts& texts);

}  // namespace askance
