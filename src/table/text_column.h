#pragma once

#include <set>
#include <span>

#include "table/format_evidence.h"
#include "table/text_traits.h"

namespace askance {

// A column of text, read by its format.
struct ReadColumn {
  static constexpr int64_t kNoTicks = std::numeric_limits<int64_t>::min();

  // Of a format that `has_decimals`, with NaN where there is no value.
  std::vector<double> decimals;
  // Of other values: whole numbers, 0 or 1, days or microseconds.
  std::vector<int64_t> ticks;
  // Of a category: positions in `levels`, which are trimmed, or -1.
  std::vector<int32_t> codes;
  std::vector<std::string_view> levels;

  // A value that the layout cannot hold is as unreadable as a word.
  std::vector<Index> unreadable_rows;
  std::set<std::string_view> missing_words;
  TraitRows first_rows;
  bool has_text = false;
  // Whether half of a category's cells are digits.
  bool mostly_digits = false;
};

inline bool has_decimals(const ColumnFormat& format) {
  return format.kind == ColumnKind::kNumber && format.layout == ValueLayout::kDecimal;
}

// A column of text whose format may not be known yet. One pass reads its plain values and numbers
// its other texts, so that the rules see each of those once.
class TextColumn {
 public:
  // A cell without any text has a null `data()`.
  using Visit = std::function<void(std::span<const std::string_view>)>;
  // Visits all cells in order, some at a time. They must outlive the column and what is read.
  using Cells = std::function<void(const Visit&)>;

  TextColumn(Cells cells, Index rows, const ColumnFormat& known);

  // For `examine_texts`. A few plain texts of each form stand for the rest.
  TextCounts counts() const;
  ReadColumn read(const ColumnFormat& format) &&;

 private:
  static constexpr int32_t kNull = -1;
  static constexpr int32_t kPlain = -2;

  struct Examples {
    int form;
    Index first_row;
    std::string_view first;
    TextCounts texts;
  };

  // Texts whose form `accepts` are read as values.
  template <class Accepts>
  void scan(const Accepts& accepts);
  // Whether `are_digit_codes` needs more than a few texts of each form.
  bool may_hold_codes() const;
  template <class T, class Convert>
  std::vector<T> values(ReadColumn& column, const ColumnFormat& format, T none,
                        std::vector<T> cells, const Convert& convert) const;
  void read_levels(ReadColumn& column, const ColumnFormat& format);

  Cells cells_;
  Index rows_;
  std::vector<int32_t> codes_;  // positions in `others_`, kNull or kPlain
  std::vector<double> values_;  // of the plain cells, if there are any
  std::vector<Examples> forms_;
  TextCounts others_;
  std::vector<Index> first_rows_;  // of `others_`
};

}  // namespace askance
