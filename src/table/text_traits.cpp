#include "table/text_traits.h"

#include "table/digit_codes.h"
#include "table/scanner.h"
#include "table/spelling.h"
#include "table/time_text.h"

namespace askance {
namespace {

bool is_mark(char c) { return c == '.' || c == ','; }

// A whole part past 2^53, or more digits than a double is ever printed with.
bool has_excess_digits(std::string_view text) {
  if (text.size() < 16) return false;
  Scanner in{text};
  in.skip_all("-+ ");
  if (Scanner(in).take_while(is_digit).size() >= 16) return true;
  if (text.size() < 22) return false;
  in.skip_all("0.,");
  return in.take_while([](char c) { return is_digit(c) || is_mark(c); }).size() >= 22;
}

bool has_year_last(std::string_view text) {
  Scanner in{text};
  const size_t digits = in.take_while(is_digit).size();
  return digits > 0 && digits <= 2 && in.skip("-/.") && in.at_digit();
}

bool has_short_year(std::string_view text) {
  // Most dates begin with their year, and are spared a second reading.
  return Scanner{text}.take_while(is_digit).size() != 4 &&
         split_date(text).value_or(DateText()).short_year;
}

bool needs_wider_layout(std::string_view text, ValueLayout layout) {
  const size_t clock = text.find(':');
  const auto starts_zone = [](char c) { return c == '-' || c == '+' || to_lower(c) == 'z'; };
  return clock != std::string_view::npos &&
         (layout == ValueLayout::kDate || std::ranges::any_of(text.substr(clock), starts_zone));
}

}  // namespace

void note_traits(TraitRows& first_rows, std::string_view text, Index row,
                 const ColumnFormat& format) {
  const auto note = [&](Trait trait, bool found) {
    if (!found) return;
    Index& first = first_rows.try_emplace(trait, row).first->second;
    first = std::min(first, row);
  };
  const ValueLayout layout = format.layout;
  note(Trait::kGivenWord, is_among(text, format.missing));
  if (format.kind == ColumnKind::kBoolean) return;
  if (format.kind == ColumnKind::kTime) {
    note(Trait::kYearLast, has_year_last(text));
    note(Trait::kShortYear, has_short_year(text));
    note(Trait::kWiderLayout,
         layout != ValueLayout::kZonedDateTime && needs_wider_layout(text, layout));
  }
  if (layout != ValueLayout::kWhole && layout != ValueLayout::kDecimal) {
    note(Trait::kExcessDigits, has_long_fraction(text));
    return;
  }
  note(Trait::kLeadingZero, has_leading_zero(text));
  note(Trait::kPlus, text.starts_with('+'));
  const std::string_view decimals = decimals_of(text, format.decimal == "," ? ',' : '.');
  note(Trait::kOneDecimal, decimals.size() == 1);
  note(Trait::kTrailingZero, has_trailing_zero(decimals));
  note(Trait::kDigit, std::ranges::any_of(text, is_digit));
  note(Trait::kMark, std::ranges::any_of(text, is_mark));
  note(Trait::kExcessDigits, layout == ValueLayout::kDecimal && has_excess_digits(text));
  note(Trait::kThousands, format.decimal.starts_with('.') && has_digits_after(text, ',', 3));
}

}  // namespace askance
