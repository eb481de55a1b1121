#pragma once

#include <cmath>

#include "table/number_text.h"
#include "table/scanner.h"
#include "table/time_text.h"

// Values as a program prints them. They are most of a large file, so they are read in one step.
namespace askance {

struct PlainText {
  // Texts of one form are the same evidence of a format, and have the same traits. A form is a sum
  // of the flags of a number, or of those of a time.
  enum Form : uint16_t {
    kPoint = 1,
    kComma = 2,
    kLikeThousands = 4,  // 1.234
    kUnlikeList = 8,     // 1,05 or -1,5
    kExponent = 16,
    kLeadingZero = 32,
    kOneDecimal = 64,
    kTrailingZero = 128,  // 1.10
    kTime = 256,
    kZoned = 1,
    kLongFraction = 2,
    kNone = 260,
  };

  int form = kNone;
  double value = 0;
};

// 2024-01-31 09:30. A column of days repeats itself, so a day alone is not worth it.
inline PlainText plain_time(std::string_view text) {
  const std::optional<DateText> date = text.size() > 10 ? split_date(text) : std::nullopt;
  if (!date || date->layout == ValueLayout::kDate) return {};
  const std::optional<double> seconds = date->seconds(DateOrder::kYearFirst);
  if (!seconds) return {};
  const bool zoned = date->layout == ValueLayout::kZonedDateTime;
  return {PlainText::kTime | (zoned ? PlainText::kZoned : 0) |
              (has_long_fraction(text) ? PlainText::kLongFraction : 0),
          *seconds};
}

// A number's mark is taken for its decimal mark.
inline PlainText plain_text(std::string_view text) {
  using enum PlainText::Form;
  // So few digits and their power of ten are exact doubles, so the quotient is correctly rounded.
  static constexpr double kPowers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  constexpr ptrdiff_t kExactDigits = 15;
  constexpr size_t kLongest = 21;
  const char* const end = text.data() + text.size();
  const bool negative = text.starts_with('-');
  const char* const first = text.data() + (negative ? 1 : 0);
  const char* at = first;
  uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const start = at;
    for (; at != end && is_digit(*at); ++at)
      digits = 10 * digits + static_cast<uint64_t>(*at - '0');
    return at - start;
  };
  const ptrdiff_t whole = take_digits();
  if (whole == 0 || whole > kExactDigits) return {};
  if (whole == 4 && !negative && at != end && *at == '-') return plain_time(text);
  int form = !negative && whole > 1 && *first == '0' ? kLeadingZero : 0;
  ptrdiff_t decimals = 0;
  if (at != end && (*at == '.' || *at == ',')) {
    form |= *at++ == '.' ? kPoint : kComma;
    if ((decimals = take_digits()) == 0) return {};
    form |= decimals == 1 ? kOneDecimal : at[-1] == '0' ? kTrailingZero : 0;
    if (decimals == 3 && whole <= 3 && *first != '0') form |= kLikeThousands;
    if ((form & kComma) != 0 && (negative || (decimals > 1 && at[-decimals] == '0')))
      form |= kUnlikeList;
  }
  if (at == end && whole + decimals <= kExactDigits) {
    const double size = static_cast<double>(static_cast<int64_t>(digits)) / kPowers[decimals];
    return {form, std::copysign(size, 0.5 - negative)};
  }
  double value = 0;
  const bool read =
      text.size() <= kLongest && parse_plain_number(text, value) && std::isfinite(value);
  return read ? PlainText{form | (at == end ? 0 : kExponent), value} : PlainText();
}

}  // namespace askance
