#pragma once

#include <string>
#include <string_view>

// Case and normal forms in every alphabet, from utf8proc.
namespace askance {

bool is_ascii(std::string_view text);

// In Unicode's normal form C. Text that is not UTF-8 stays as it is.
std::string composed(std::string_view text);

char32_t lower_beyond_ascii(char32_t letter);
inline char32_t lower(char32_t c) {
  return c >= 0x80 ? lower_beyond_ascii(c) : c >= 'A' && c <= 'Z' ? c + 0x20 : c;
}
char32_t upper(char32_t c);

std::string in_lower_case(std::string_view text);

}  // namespace askance
