#include "check/form_repairs.h"

#include "check/letters.h"
#include "compute/require.h"
#include "store/archive.h"
#include "table/column_names.h"
#include "table/key_index.h"
#include "table/spelling.h"
#include "table/typing_recipe.h"

namespace askance::checking {
namespace {

struct RepairRecipe {
  // Shorter texts are units and codes, such as mg, Mb and US.
  Index min_letters = 4;
  // Those of words. Any other, or a digit, makes an identifier.
  TextView word_marks = U" -'\u2019,&()";
  // The level's other rows vouch for a repair. Without them, only the column's tidiness does.
  double level_odds = 100, column_odds = 8;
};
constexpr RepairRecipe kRecipe;

// By the share at which the models, too, take a spelling for a slip.
bool is_rare(Index rows, Index among) {
  return static_cast<double>(std::max<Index>(rows, 1)) <=
         kTyping.max_variant_share * static_cast<double>(among);
}

// Normal forms replace these by other glyphs, which Japanese and Korean names tell apart.
bool is_variant_ideograph(char32_t c) {
  return (c >= 0xf900 && c <= 0xfaff) || (c >= 0x2f800 && c <= 0x2fa1f);
}

// Runs of spaces stay, since they may be a layout: an indent, or a code such as "B1  1AA".
std::string tidied(const std::string& text) {
  std::string tidy(trimmed(text));
  if (!is_ascii(tidy)) {
    if (std::ranges::none_of(decoded(tidy), is_variant_ideograph)) tidy = composed(tidy);
    for (const std::string_view space : {"\u00a0", "\u202f"}) {
      for (size_t at = 0; (at = tidy.find(space, at)) != std::string::npos;)
        tidy.replace(at, space.size(), " ");
    }
  }
  const std::string_view indent =
      std::string_view(text).substr(0, trimmed(text).data() - text.data());
  return decoded(indent).size() > 1 ? std::string(indent) + tidy : tidy;
}

// UTF-8 that was once read as Latin-1 has no-break spaces that are halves of letters.
bool may_be_garbled(const std::string& text) {
  const auto halves = [](char32_t a, char32_t b) { return a >= 0x80 && b == 0xa0; };
  const Text letters = decoded(text);
  return std::ranges::adjacent_find(letters, halves) != letters.end();
}

uint64_t level_key(const std::string& tidy) {
  const std::string folded = in_lower_case(single_spaced(tidy));
  return hash_bytes(folded.data(), folded.size(), 0);
}

bool is_capital(char32_t c) { return lower(c) != c; }
bool is_small(char32_t c) { return upper(c) != c; }

bool has_one_case(TextView text) {
  return std::ranges::none_of(text, is_capital) || std::ranges::none_of(text, is_small);
}

// Not MacDonald, iPad or MPa.
bool has_capitals_only_in_front(TextView text) {
  const auto inner = [](char32_t a, char32_t b) { return is_letter(a) && is_capital(b); };
  return std::ranges::adjacent_find(text, inner) == text.end();
}

// Whether two spellings of a level differ as caps lock or a program's folding makes them.
bool is_slip_of_case(const std::string& one, const std::string& other) {
  const Text a = decoded(one), b = decoded(other);
  const auto in_words = [](char32_t c) {
    return is_letter(c) || kRecipe.word_marks.find(c) != TextView::npos;
  };
  const auto plain = [](TextView text) {
    return has_one_case(text) || has_capitals_only_in_front(text);
  };
  const bool words = std::ranges::all_of(a, in_words) &&
                     std::ranges::count_if(a, is_letter) >= kRecipe.min_letters;
  return (a.size() > 1 && parse_boolean(one)) ||
         (words && plain(a) && plain(b) && (has_one_case(a) || has_one_case(b)));
}

Index count_in(const std::unordered_map<std::string, Index>& counts, const std::string& text) {
  const auto found = counts.find(text);
  return found == counts.end() ? 0 : found->second;
}

}  // namespace

FormRepairs::FormRepairs(const Table& usual, const Column& column, const ColumnFormat& format,
                         bool trusted)
    : trusted_(trusted) {
  if (!is_coded(column) || format.kind == ColumnKind::kNumber) return;
  format_ = format;
  struct Spelling {
    const std::string* text;
    std::string tidy;
    uint64_t key;
    Index rows;
  };
  std::vector<Spelling> spellings;
  KeyIndex positions;
  std::vector<Index> level_rows;
  Index filled = 0;
  const std::vector<Index> counts = count_codes(usual, column);
  for (size_t code = 0; code < counts.size(); ++code) {
    const std::string& text = column.levels[code];
    if (counts[code] == 0 || is_missing(text, format)) continue;
    std::string tidy = tidied(text);
    const uint64_t key = level_key(tidy);
    const int32_t position = positions.number(key);
    level_rows.resize(positions.size());
    level_rows[position] += counts[code];
    filled += counts[code];
    spellings.push_back({&text, std::move(tidy), key, counts[code]});
  }
  for (const auto& [text, tidy, key, rows] : spellings) {
    if (level_rows[positions.find(key)] == 1) continue;
    Level& level = levels_[key];
    level.rows += rows;
    level.spellings[*text] += rows;
    const Index own = level.tidy_spellings[tidy] += rows;
    const Index best = count_in(level.tidy_spellings, level.commonest);
    if (std::tie(own, tidy) > std::tie(best, level.commonest)) level.commonest = tidy;
  }
  // Where new levels keep coming, as names do, a new spelling may well be a new thing.
  repairs_case_ = is_rare(std::ranges::count(level_rows, 1), filled) &&
                  !named_like_an_identifier(column.name) && !named_like_a_name(column.name);
  Index untidy = 0;
  for (const auto& [text, tidy, key, rows] : spellings)
    untidy += tidy != *text && !repair_by_level(*text, tidy) ? rows : 0;
  is_tidy_ = trusted ? untidy == 0 : is_rare(untidy, filled);
}

Index FormRepairs::established_rows(const Level& level, const std::string& tidy) const {
  const Index own = count_in(is_tidy_ ? level.tidy_spellings : level.spellings, tidy);
  return is_rare(own, level.rows) ? 0 : own;
}

const FormRepairs::Level* FormRepairs::level_of(const std::string& tidy) const {
  const auto found = levels_.find(level_key(tidy));
  return found == levels_.end() ? nullptr : &found->second;
}

std::optional<Suspicion> FormRepairs::repair_by_level(const std::string& text,
                                                      const std::string& tidy) const {
  const Level* level = level_of(tidy);
  if (level == nullptr || (trusted_ && level->spellings.contains(text))) return std::nullopt;
  const std::string& commonest = level->commonest;
  const std::string bare = single_spaced(tidy);
  const bool strays = tidy != commonest && commonest == single_spaced(commonest) &&
                      established_rows(*level, commonest) > 0 &&
                      is_rare(count_in(level->tidy_spellings, tidy), level->rows) &&
                      (bare == commonest || (repairs_case_ && is_slip_of_case(bare, commonest)));
  const std::string& right = strays ? commonest : tidy;
  if (right == text || established_rows(*level, right) == 0) return std::nullopt;
  const auto rows = static_cast<double>(count_in(level->spellings, right));
  if (rows == 0 && !strays) return std::nullopt;
  return Suspicion{
      FindingKind::kVariant, kRecipe.level_odds,
      sentence("only ", composed(text) == right ? "Unicode's form" : "case or spacing",
               " tells it from ", in_quotes(right), ", which is in ", counted(rows, "row")),
      right, 1};
}

std::optional<Suspicion> FormRepairs::repair(const std::string& text) const {
  if (!format_ || is_missing(text, *format_)) return std::nullopt;
  const std::string tidy = tidied(text);
  std::optional<Suspicion> found = repair_by_level(text, tidy);
  if (!found && is_tidy_ && tidy != text && !may_be_garbled(text)) {
    found = {FindingKind::kVariant, kRecipe.column_odds,
             composed(text) == tidy ? "its accents are apart from their letters, unlike the others"
                                    : "it has stray spaces, unlike the other values",
             tidy, 1};
  }
  // "not  known" must not become a word for missing, nor an unreadable time a readable one.
  const auto meaning = [&](const std::string& spelling) {
    return std::bit_cast<uint64_t>(parse_value(spelling, *format_));
  };
  return found && meaning(found->expected) == meaning(text) ? found : std::nullopt;
}

}  // namespace askance::checking
