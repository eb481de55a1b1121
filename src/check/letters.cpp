#include "check/letters.h"

#include <algorithm>
#include <bit>

#include "table/key_index.h"
#include "table/spelling.h"

namespace askance::checking {

Text decoded(std::string_view utf8) {
  Text text;
  text.reserve(utf8.size());
  int awaited = 0;
  for (const unsigned char byte : utf8) {
    const int ones = std::countl_one(byte);
    if (ones == 1 && awaited-- > 0) {
      text.back() = (text.back() << 6 | (byte & 0x3f)) & 0x1fffff;
    } else {
      text.push_back(byte & (0x7f >> ones));
      awaited = ones - 1;
    }
  }
  return text;
}

std::string encoded(TextView text) {
  std::string utf8;
  for (const char32_t c : text) {
    const int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    utf8.push_back(static_cast<char>(more == 0 ? c : 0xff80 >> more | c >> 6 * more));
    for (int i = more - 1; i >= 0; --i)
      utf8.push_back(static_cast<char>(0x80 | (c >> 6 * i & 0x3f)));
  }
  return utf8;
}

uint64_t hash_of(TextView text) {
  uint64_t key = 0;
  for (const char32_t c : text) key = combined(key, c);
  return key;
}

std::string single_spaced(std::string_view utf8) {
  std::string text(trimmed(utf8));
  const auto both = [](char a, char b) { return a == ' ' && b == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both), text.end());
  return text;
}

Text skeleton(TextView text, bool with_marks) {
  Text kept;
  for (const char32_t c : text) {
    if (!is_space(c) && (with_marks || !is_mark(c))) kept.push_back(lower(c));
  }
  return kept;
}

Text format_of(TextView text) {
  Text format;
  for (const char32_t c : text) {
    const char32_t symbol = is_digit(c) ? '9' : !is_letter(c) ? c : lower(c) != c ? 'A' : 'a';
    if (!is_letter(c) || format.empty() || format.back() != symbol) format.push_back(symbol);
  }
  return format;
}

}  // namespace askance::checking
