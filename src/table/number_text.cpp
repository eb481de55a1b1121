#include "table/number_text.h"

#include <fast_float/fast_float.h>

#include <string>

#include "table/scanner.h"
#include "table/spelling.h"

namespace askance {
namespace {

// The digits U+FF10 to U+FF19 are these two bytes, and then 0x90 to 0x99.
constexpr std::string_view kWideDigitPrefix = "\xef\xbc";
constexpr std::string_view kWidePoint = "\uff0e";

// The digit's ASCII character, or 0 if none is next.
inline char take_digit(Scanner& in) {
  if (in.at_digit()) return in.take(1)[0];
  if (!in.rest.starts_with(kWideDigitPrefix) || in.rest.size() < 3) return 0;
  const int digit = static_cast<unsigned char>(in.rest[2]) - 0x90;
  if (digit < 0 || digit > 9) return 0;
  in.take(3);
  return static_cast<char>('0' + digit);
}

bool at_digit(Scanner in) { return take_digit(in) != 0; }

bool skip_spacer(Scanner& in) {
  return in.skip(" '") || in.skip_word({"\u00a0", "\u202f", "\u2009", "\u2019"});
}

bool skip_minus(Scanner& in) {
  return in.skip("-") || in.skip_word({"\u2212", "\u2013", "\uff0d"});
}

// $, US$, EUR and so on
std::string_view take_currency(Scanner& in) {
  Scanner ahead = in;
  if (!ahead.skip_word({"USD", "EUR", "GBP", "CHF"})) {
    if (ahead.take_while(is_letter).size() > 2) return {};
    // The block of currency symbols is U+20A0 to U+20BF.
    const bool in_block = ahead.rest.starts_with("\xe2\x82") && ahead.rest.size() > 2 &&
                          static_cast<unsigned char>(ahead.rest[2]) >= 0xa0;
    if (in_block) {
      ahead.take(3);
    } else if (!ahead.skip_word({"$", "\u00a2", "\u00a3", "\u00a5", "\u0e3f", "\uffe5"})) {
      return {};
    }
  }
  return in.take(in.rest.size() - ahead.rest.size());
}

std::string_view take_digits_and_marks(Scanner& in) {
  Scanner ahead = in;
  bool any = false;
  for (;;) {
    while (take_digit(ahead) != 0) any = true;
    Scanner next = ahead;
    if (!next.skip(".,") && !next.skip_word({kWidePoint}) &&
        !(any && skip_spacer(next) && at_digit(next)))
      break;
    ahead = next;
  }
  if (Scanner exponent = ahead; exponent.skip("eE")) {
    exponent.skip("+-");
    if (!exponent.take_while(is_digit).empty()) ahead = exponent;
  }
  if (!any && !ahead.skip_word({"infinity", "inf"})) return {};
  return in.take(in.rest.size() - ahead.rest.size());
}

bool is_symbol(std::string_view unit) {
  Scanner in{unit};
  if (in.skip_word({"\u00b0"})) {
    in.skip("CF");
  } else if (!in.skip("%")) {
    take_currency(in);
  }
  return in.rest.empty();
}

// kg, km/h, m²
bool is_word(std::string_view unit) {
  return unit.size() <= 24 && std::ranges::all_of(unit, [](char c) {
           return is_letter(c) || c == '/' || static_cast<unsigned char>(c) >= 0x80;
         });
}

// Spares most identifiers the search for a currency, whose letters are followed by a symbol, or
// are three.
bool starts_like_a_word(std::string_view text) {
  Scanner in{text};
  const std::string_view letters = in.take_while(is_letter);
  if (letters.empty() || letters.size() == 3) return false;
  if (letters.size() > 3) return !equal_ignoring_case(letters, "infinity");
  return in.rest.empty() || (in.rest[0] != '$' && static_cast<unsigned char>(in.rest[0]) < 0x80);
}

}  // namespace

bool parse_plain_number(std::string_view text, double& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  // libc++ has no std::from_chars for a double before version 20.
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

std::optional<NumberText> split_number(std::string_view text) {
  if (starts_like_a_word(text)) return std::nullopt;
  NumberText number;
  number.negative = text.size() > 2 && text.front() == '(' && text.back() == ')';
  Scanner in{number.negative ? trimmed(text.substr(1, text.size() - 2)) : text};
  const auto take_sign = [&] {
    if (!in.skip("+") && !number.negative) number.negative = skip_minus(in);
    in.rest = trimmed(in.rest);
  };
  if (!in.at_digit()) {
    take_sign();
    number.unit = take_currency(in);
    in.rest = trimmed(in.rest);
    if (!number.unit.empty()) take_sign();
  }
  number.digits = take_digits_and_marks(in);
  if (number.digits.empty()) return std::nullopt;
  if (!number.negative && in.rest == "-") number.negative = in.skip("-");
  const std::string_view after = trimmed(in.rest);
  if (after.empty()) return number;
  number.unit_is_word = !is_symbol(after);
  const bool spaced = after.size() < in.rest.size();
  if (!number.unit.empty() || (number.unit_is_word && !(spaced && is_word(after))))
    return std::nullopt;
  number.unit = after;
  return number;
}

std::optional<double> NumberText::value(char decimal) const {
  const double sign = negative ? -1 : 1;
  if (decimal == '.') {
    if (const std::optional<double> plain = parse_plain_number(digits)) return sign * *plain;
  }
  Scanner in{digits};
  std::string plain;
  const auto copy_digits = [&] {
    const size_t before = plain.size();
    while (const char digit = take_digit(in)) plain += digit;
    return plain.size() - before;
  };
  const size_t lead = copy_digits();
  while (in.skip(decimal == '.' ? "," : ".") || skip_spacer(in)) {
    if (lead == 0 || lead > 3 || plain[0] == '0') return std::nullopt;
    const size_t group = copy_digits();
    // Groups of two are the Indian lakh and crore.
    if (group != 3 && !(group == 2 && decimal == '.' && in.rest.starts_with(',')))
      return std::nullopt;
  }
  if (in.skip({&decimal, 1}) || in.skip_word({kWidePoint})) plain += '.';
  copy_digits();
  if (in.rest.find_first_of(".,") != std::string_view::npos) return std::nullopt;
  const std::optional<double> value = parse_plain_number(plain.append(in.rest));
  return value ? std::optional(sign * *value) : std::nullopt;
}

}  // namespace askance
