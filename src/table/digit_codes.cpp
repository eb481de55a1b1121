#include "table/digit_codes.h"

#include <functional>
#include <map>

#include "table/number_text.h"
#include "table/typing_recipe.h"
#include "table/value_tally.h"

namespace askance {
namespace {

bool is_dotted_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return is_digit(c) || c == '.'; });
}

bool is_address(std::string_view text) {
  return std::ranges::count(text, '.') == 3 && text.find(',') == std::string_view::npos;
}

bool is_fraction(std::string_view text) {
  const std::optional<NumberText> number = split_number(text);
  return number && number->digits.find_first_of(".,") != std::string_view::npos &&
         (number->value('.') || number->value(','));
}

bool is_no_integer(std::string_view text) {
  constexpr std::string_view kLargest = "9223372036854775807";
  return std::ranges::all_of(text, is_digit) &&
         (has_leading_zero(text) ||
          std::pair(text.size(), text) > std::pair(kLargest.size(), kLargest));
}

bool is_phone_number(std::string_view text) {
  return text.starts_with('+') && text.find_first_of(".,") == std::string_view::npos &&
         std::ranges::count_if(text, is_digit) >= kTyping.min_phone_digits;
}

// Where two sources write one price as 2.5 and 2.50, every common price comes both ways. Among
// codes, 345.1 and 345.10 are both common, and 401.9 is never 401.90.
bool trailing_zeros_matter(const TextCounts& texts) {
  std::map<std::string_view, Index> padded;  // rows, by the text without those zeros
  for (const auto& [text, rows] : texts) {
    const std::string_view decimals = decimals_of(text, '.');
    if (has_trailing_zero(decimals) && decimals.find_first_not_of('0', 1) == std::string_view::npos)
      padded[text.substr(0, text.size() - decimals.size() + 1)] += rows;
  }
  bool common_pair = false;
  Index lead = 0;  // of the common texts that are never padded, over those that are
  for (const auto& [text, rows] : texts) {
    if (rows < kTyping.min_repeats || decimals_of(text, '.').size() != 1 || !is_dotted_digits(text))
      continue;
    const auto twin = padded.find(text);
    lead += twin == padded.end() ? 1 : -1;
    common_pair |= twin != padded.end() && twin->second >= kTyping.min_repeats;
  }
  return common_pair && lead >= 0;
}

}  // namespace

bool are_digit_codes(const TextCounts& texts) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(texts, test, &TextCounts::value_type::first);
  };
  if (!any(std::not_fn(is_address)) || (any(is_no_integer) && !any(is_fraction))) return true;
  if (any([](std::string_view text) { return text.starts_with('-'); })) return false;
  // Among quantities, a few cells such as 08.5 are only a way of typing.
  Index coded = 0;
  for (const auto& [text, rows] : texts)
    coded += (has_leading_zero(text) && is_dotted_digits(text)) || is_phone_number(text) ? rows : 0;
  return (coded >= kTyping.min_rival_texts &&
          reaches(coded, kTyping.min_class_share, rows_of(texts))) ||
         trailing_zeros_matter(texts);
}

}  // namespace askance
