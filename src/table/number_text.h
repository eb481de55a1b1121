#pragma once

#include <optional>
#include <string_view>

// Numbers as people write them: 1.234,5 or $1,234.50 or (12) or 12 %.
namespace askance {

// A number whose marks are not read yet. It refers to the text that it came from.
struct NumberText {
  // Nothing if the marks cannot be read with this decimal mark.
  std::optional<double> value(char decimal) const;

  std::string_view digits;  // with marks and exponent
  std::string_view unit;
  // A word, unlike a currency or a percent sign, might as well be part of an address or a code.
  bool unit_is_word = false;
  bool negative = false;
};

std::optional<NumberText> split_number(std::string_view text);

// As a program prints it.
bool parse_plain_number(std::string_view text, double& value);
inline std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  return parse_plain_number(text, value) ? std::optional(value) : std::nullopt;
}

}  // namespace askance
