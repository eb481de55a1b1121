#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/unicode.h"

// Text as code points, so that an accented letter is one edit and is never cut in half.
namespace askance::checking {

using Text = std::u32string;
using TextView = std::u32string_view;

Text decoded(std::string_view utf8);
std::string encoded(TextView text);
uint64_t hash_of(TextView text);

constexpr bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char32_t c) { return c <= ' ' || c == 0xa0; }
// Beyond ASCII, all but the blocks of punctuation and symbols.
constexpr bool is_letter(char32_t c) {
  return c < 0x80 ? (c | 0x20) >= 'a' && (c | 0x20) <= 'z'
                  : c >= 0xc0 && (c < 0x2000 || c > 0x303f);
}
constexpr bool is_mark(char32_t c) { return !is_digit(c) && !is_letter(c) && !is_space(c); }

// Without the spaces around it, and with one for each run of them.
std::string single_spaced(std::string_view utf8);

// The text in lower case without its spaces, and without its marks too unless `with_marks`.
Text skeleton(TextView text, bool with_marks);

// 9 for each digit, A for a run of capitals and a for a run of other letters: "Aa 99-A".
Text format_of(TextView text);

}  // namespace askance::checking
