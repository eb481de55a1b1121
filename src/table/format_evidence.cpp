#include "table/format_evidence.h"

#include <set>

#include "table/digit_codes.h"
#include "table/number_text.h"
#include "table/scanner.h"
#include "table/spelling.h"
#include "table/typing_recipe.h"
#include "table/value_tally.h"

namespace askance {
namespace {

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

bool is_boolean(const TextCounts& texts) {
  std::set<std::string> letters;
  for (const auto& [text, rows] : texts) {
    if (!parse_boolean(text)) return false;
    if (text.size() == 1) letters.insert(folded_level(text));
  }
  // A lone F or N is as likely to be a sex or a compass point.
  return letters.empty() || letters == std::set<std::string>{"f", "t"} ||
         letters == std::set<std::string>{"n", "y"};
}

// The words that were put among the values on purpose, in order.
TextCounts placeholders_of(const ValueTally& tally) {
  const Index total = tally.values + rows_of(tally.words);
  TextCounts found = tally.words;
  std::erase_if(found, [&](const auto& word) {
    return word.second < kTyping.min_repeats ||
           !reaches(word.second, kTyping.min_placeholder_share, total);
  });
  std::ranges::sort(found);
  return found;
}

bool mostly_values(const ValueTally& tally, const TextCounts& placeholders) {
  const Index words = rows_of(tally.words);
  const Index total = tally.values + words;
  Index classes = 0;
  for (const auto& [text, rows] : tally.words)
    classes += rows >= kTyping.min_repeats && has_digit(text) ? rows : 0;
  if (tally.values <= words || reaches(classes, kTyping.min_class_share, total) ||
      placeholders.size() > kTyping.max_distinct_words)
    return false;
  return tally.words.size() <= kTyping.max_distinct_words ||
         reaches(tally.values, 1 - kTyping.max_word_share, total - rows_of(placeholders));
}

// The usual words for missing that a category plainly uses as levels. Those that only programs
// write, such as null, never are.
std::vector<std::string> literal_levels(const TextCounts& blanks, const TextCounts& levels) {
  const auto is_code = [](std::string_view text) {
    return text.size() <= 4 &&
           std::ranges::all_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
  };
  const auto codes = std::ranges::count_if(
      levels, [&](const auto& entry) { return is_code(entry.first) && entry.first.size() > 1; });
  const Index total = rows_of(blanks) + rows_of(levels);
  std::set<std::string> literal;
  for (const auto& [text, rows] : blanks) {
    Scanner word{text};
    const bool spoken =
        word.skip_word({"none", "nil", "missing", "--", "-", "\u2013", "\u2014", "?"}) &&
        word.rest.empty();
    const bool common =
        rows >= kTyping.min_literal_rows && reaches(rows, kTyping.min_literal_share, total);
    const bool among_codes =
        !text.empty() && text != "NULL" && is_code(text) && 2 * codes > std::ssize(levels);
    if ((spoken && common) || among_codes) literal.emplace(text);
  }
  return {literal.begin(), literal.end()};
}

// 0 or 1, or -1 if neither is shown. `known` is the same.
int convention_of(const ValueTally& tally, int known, bool binding) {
  const int better = tally.only_rows[1] > tally.only_rows[0] ? 1 : 0;
  if (tally.only_rows[0] == tally.only_rows[1]) return known;
  return known < 0 || (!binding && tally.only_texts[better] >= kTyping.min_rival_texts) ? better
                                                                                        : known;
}

FormatEvidence evidence_of(const ValueTally& tally, ColumnFormat format, bool binding) {
  const bool dates = format.kind == ColumnKind::kTime;
  const bool open = dates ? format.date_order == DateOrder::kUnknown : format.decimal.empty();
  const bool second = dates ? format.date_order == DateOrder::kMonthFirst : format.decimal == ",";
  const int known = open ? -1 : static_cast<int>(second);
  const int convention = convention_of(tally, known, binding);
  if (convention != known && dates)
    format.date_order = convention == 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  if (convention != known && !dates) format.decimal = std::string(1, convention == 0 ? '.' : ',');
  format.unit = tally.unit;
  format.layout = tally.layout[std::max(convention, 0)];
  return {std::move(format), convention < 0 ? std::string(tally.ambiguous) : ""};
}

}  // namespace

FormatEvidence examine_texts(const TextCounts& texts, const ColumnFormat& known, bool binding) {
  TextCounts filled;
  TextCounts blanks;
  filled.reserve(texts.size());
  Index with_digits = 0;
  for (const auto& [text, rows] : texts) {
    (is_missing(text, known) ? blanks : filled).emplace_back(trimmed(text), rows);
  }
  for (const auto& [text, rows] : filled)
    with_digits += has_digit(text) || split_number(text) ? rows : 0;
  if (known.kind == ColumnKind::kNumber)
    return evidence_of(tally_numbers(filled, known.unit), known, binding);
  if (known.kind == ColumnKind::kTime)
    return evidence_of(tally_dates(filled, known.date_order), known, binding);
  if (known.kind == ColumnKind::kBoolean) return {known};

  ColumnFormat format = known;
  if (known.kind == ColumnKind::kText && (filled.empty() || is_boolean(filled))) {
    return {{.kind = filled.empty() ? ColumnKind::kNumber : ColumnKind::kBoolean,
             .missing = known.missing}};
  }
  for (const ColumnKind kind : {ColumnKind::kTime, ColumnKind::kNumber}) {
    if (known.kind != ColumnKind::kText || 2 * with_digits <= rows_of(filled)) break;
    const bool dates = kind == ColumnKind::kTime;
    const ValueTally tally = dates ? tally_dates(filled, known.date_order)
                                   : tally_numbers(filled, "", known.decimal == ".");
    const TextCounts placeholders = placeholders_of(tally);
    if (!mostly_values(tally, placeholders) || (!dates && are_digit_codes(filled))) continue;
    format.kind = kind;
    for (const auto& [text, rows] : placeholders) format.missing.emplace_back(text);
    return evidence_of(tally, format, binding);
  }
  format.kind = ColumnKind::kCategory;
  if (binding) format.literal = literal_levels(blanks, filled);
  return {format};
}

}  // namespace askance
