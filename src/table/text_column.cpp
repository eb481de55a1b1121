#include "table/text_column.h"

#include <array>
#include <charconv>

#include "table/plain_text.h"
#include "table/spelling.h"
#include "table/text_coder.h"
#include "table/value_tally.h"

namespace askance {
namespace {

// No rule counts the distinct texts of a form further than this.
constexpr size_t kTextsOfForm = 3;
constexpr double kDay = 86400;
constexpr double kMicroseconds = 1e6;

// The first texts of a form, and its least, which is the one that a message quotes.
void add_example(TextCounts& examples, std::string_view text, int form) {
  if (examples.size() == kTextsOfForm) {
    if ((form & PlainText::kLikeThousands) != 0)
      examples[0].first = std::min(examples[0].first, text);
    ++examples[0].second;
    return;
  }
  const auto same = std::ranges::find(examples, text, &TextCounts::value_type::first);
  ++(same == examples.end() ? examples.emplace_back(text, 0) : *same).second;
}

bool is_time(int form) { return form >= PlainText::kTime; }

// Whether the format, as far as it is known, gives a text of this form its plain value.
bool agrees(int form, const ColumnFormat& format) {
  if (format.kind != ColumnKind::kText &&
      format.kind != (is_time(form) ? ColumnKind::kTime : ColumnKind::kNumber))
    return false;
  if (is_time(form)) return true;
  const bool open = format.kind == ColumnKind::kText && format.decimal.empty();
  const int other_mark = format.decimal == "," ? PlainText::kPoint : PlainText::kComma;
  return format.unit != "%" && (open || (form & other_mark) == 0);
}

int64_t ticks_of(double value, const ColumnFormat& format) {
  const ValueLayout layout =
      format.kind == ColumnKind::kBoolean ? ValueLayout::kWhole : format.layout;
  const double ticks = layout == ValueLayout::kWhole  ? value
                       : layout == ValueLayout::kDate ? value / kDay
                                                      : std::nearbyint(value * kMicroseconds);
  if (!(std::abs(ticks) < 0x1p63) ||
      (layout == ValueLayout::kClock && (value < 0 || value >= kDay)))
    return ReadColumn::kNoTicks;
  const auto whole = static_cast<int64_t>(ticks);
  return static_cast<double>(whole) == ticks ? whole : ReadColumn::kNoTicks;
}

// A double would round a long whole number.
int64_t ticks_of(double value, std::string_view text, const ColumnFormat& format) {
  if (format.layout == ValueLayout::kWhole && std::abs(value) >= 0x1p53) {
    int64_t exact = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
    if (error == std::errc() && end == text.data() + text.size()) return exact;
  }
  return ticks_of(value, format);
}

}  // namespace

template <class Accepts>
void TextColumn::scan(const Accepts& accepts) {
  codes_.assign(rows_, kNull);
  values_ = {};
  forms_.clear();
  others_.clear();
  first_rows_.clear();
  std::array<int16_t, PlainText::kNone> places{};  // in `forms_`, from 1
  TextCoder coder;
  Index row = -1;
  cells_([&](std::span<const std::string_view> texts) {
    for (const std::string_view text : texts) {
      ++row;
      if (text.data() == nullptr) continue;
      if (const PlainText plain = plain_text(text);
          plain.form != PlainText::kNone && accepts(plain, text)) {
        int16_t& place = places[plain.form];
        if (place == 0) {
          forms_.push_back({plain.form, row, text, {}});
          place = static_cast<int16_t>(forms_.size());
          values_.resize(rows_, kMissing);
        }
        add_example(forms_[place - 1].texts, text, plain.form);
        codes_[row] = kPlain;
        values_[row] = plain.value;
        continue;
      }
      const int32_t code = codes_[row] = coder.code(text);
      if (code == std::ssize(others_)) {
        others_.emplace_back(text, 0);
        first_rows_.push_back(row);
      }
      ++others_[code].second;
    }
  });
}

TextColumn::TextColumn(Cells cells, Index rows, const ColumnFormat& known)
    : cells_(std::move(cells)), rows_(rows) {
  std::array<bool, PlainText::kNone> wanted{};
  for (int form = 0; form < PlainText::kNone; ++form) wanted[form] = agrees(form, known);
  const std::vector<double> sentinels =
      missing_numbers({.kind = ColumnKind::kNumber, .missing = known.missing});
  const auto accepts = [&](const PlainText& plain, std::string_view text) {
    return wanted[plain.form] &&
           (known.missing.empty() ||
            (!is_among(text, known.missing) && std::ranges::count(sentinels, plain.value) == 0));
  };
  scan(accepts);
  if (known.kind != ColumnKind::kText || forms_.empty()) return;

  // Among values of another kind they are words, and then it matters how often each one comes.
  Index rows_of_kind[2] = {};
  for (const Examples& some : forms_) rows_of_kind[is_time(some.form)] += rows_of(some.texts);
  Index with_digits = rows_of_kind[0] + rows_of_kind[1];
  for (const auto& [text, count] : others_)
    with_digits += std::ranges::any_of(text, is_digit) ? count : 0;
  const bool every_text_counts = may_hold_codes();
  for (int form = 0; form < PlainText::kNone; ++form)
    wanted[form] =
        wanted[form] && !every_text_counts && 2 * rows_of_kind[is_time(form)] > with_digits;
  if (!std::ranges::all_of(forms_, [&](const Examples& some) { return wanted[some.form]; }))
    scan(accepts);
}

bool TextColumn::may_hold_codes() const {
  int seen = 0;
  for (const Examples& some : forms_) seen |= some.form;
  constexpr int kUnevenDecimals = PlainText::kOneDecimal | PlainText::kTrailingZero;
  const auto has_plus = [](const auto& entry) { return entry.first.starts_with('+'); };
  return (seen & PlainText::kLeadingZero) != 0 || (seen & kUnevenDecimals) == kUnevenDecimals ||
         std::ranges::any_of(others_, has_plus);
}

TextCounts TextColumn::counts() const {
  TextCounts counts = others_;
  for (const Examples& some : forms_)
    counts.insert(counts.end(), some.texts.begin(), some.texts.end());
  return counts;
}

// Completes `cells`, which has the plain values.
template <class T, class Convert>
std::vector<T> TextColumn::values(ReadColumn& column, const ColumnFormat& format, T none,
                                  std::vector<T> cells, const Convert& convert) const {
  const auto is_none = [&](T cell) { return cell == none || std::isnan(cell); };
  std::vector<T> of_code(others_.size(), none);
  std::vector<uint8_t> missing(others_.size());
  for (size_t code = 0; code < others_.size(); ++code) {
    const std::string_view text = trimmed(others_[code].first);
    const double value = parse_value(text, format);
    missing[code] = std::isnan(value) && !is_unreadable(value);
    if (missing[code] && !text.empty()) column.missing_words.insert(text);
    if (!std::isnan(value)) of_code[code] = convert(value, text);
    note_traits(column.first_rows, text, first_rows_[code], format);
  }
  for (const Examples& some : forms_)
    note_traits(column.first_rows, some.first, some.first_row, format);
  cells.resize(rows_, none);
  for (Index row = 0; row < rows_; ++row) {
    const int32_t code = codes_[row];
    if (code >= 0) cells[row] = of_code[code];
    if (is_none(cells[row]) && (code == kPlain || (code >= 0 && !missing[code])))
      column.unreadable_rows.push_back(row);
  }
  return cells;
}

void TextColumn::read_levels(ReadColumn& column, const ColumnFormat& format) {
  std::vector<uint8_t> missing;
  Index lead = 0;  // of digits over other texts
  for (const auto& [written, rows] : others_) {
    const std::string_view text = column.levels.emplace_back(trimmed(written));
    const bool digits =
        std::ranges::all_of(text, [](char c) { return is_digit(c) || c == '.' || c == '+'; });
    lead += digits && !text.empty() ? rows : -rows;
    if (missing.emplace_back(is_missing(text, format)) && !text.empty())
      column.missing_words.insert(text);
  }
  column.mostly_digits = column.has_text && lead >= 0;
  column.codes = std::move(codes_);
  for (int32_t& code : column.codes) code = code >= 0 && missing[code] ? kNull : code;
}

ReadColumn TextColumn::read(const ColumnFormat& format) && {
  const auto accepts = [&](int form) { return agrees(form, format); };
  if (!std::ranges::all_of(forms_, accepts, &Examples::form))
    *this = TextColumn(std::move(cells_), rows_, format);
  ReadColumn column{.has_text = !forms_.empty() || !others_.empty()};
  if (!holds_values(format.kind)) {
    read_levels(column, format);
  } else if (has_decimals(format)) {
    column.decimals = values(column, format, kMissing, std::move(values_),
                             [](double value, std::string_view) { return value; });
  } else {
    std::vector<int64_t> plain(values_.size());
    std::ranges::transform(values_, plain.begin(),
                           [&](double value) { return ticks_of(value, format); });
    column.ticks =
        values(column, format, ReadColumn::kNoTicks, std::move(plain),
               [&](double value, std::string_view text) { return ticks_of(value, text, format); });
  }
  return column;
}

}  // namespace askance
