#include "text/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace askance {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

std::string composed(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  utf8proc_uint8_t* made = nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the options are flags
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const utf8proc_ssize_t size = utf8proc_map(bytes_of(text), std::ssize(text), &made, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(made, std::free);
  return size < 0 ? std::string(text) : std::string(made, made + size);
}

char32_t lower_beyond_ascii(char32_t letter) {
  return static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(letter)));
}

char32_t upper(char32_t c) {
  return static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(c)));
}

std::string in_lower_case(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    utf8proc_int32_t letter = static_cast<unsigned char>(text[0]);
    const utf8proc_ssize_t size =
        letter < 0x80 ? 0 : utf8proc_iterate(bytes_of(text), std::ssize(text), &letter);
    if (size > 0) {
      utf8proc_uint8_t bytes[4];
      out.append(bytes, bytes + utf8proc_encode_char(utf8proc_tolower(letter), bytes));
    } else {
      out += text[0] >= 'A' && text[0] <= 'Z' ? static_cast<char>(text[0] + 0x20) : text[0];
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return out;
}

}  // namespace askance
