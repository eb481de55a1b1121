#pragma once

#include "askance/table.h"
#include "table/key_index.h"

namespace askance::checking {

// The distinct cells of a column, as they are written but for Unicode's form, with their counts.
class Vocabulary {
 public:
  struct Entry {
    // The value, kMissing or kUnreadable. Any level of a category is 0.
    double number;
    // The same for two spellings of one number or time, and 0 for every gap.
    uint64_t meaning;
    int32_t text = -1;
    int32_t count = 0;
    int32_t normal_count = 0;
  };

  explicit Vocabulary(ColumnFormat format = {}) : format_(std::move(format)) {}

  // Counts a column's cells, and returns each row's entry.
  std::vector<int32_t> add(const Table& table, const Column& column, bool normal);

  int32_t entry_of_number(double number);
  // For the cells that are added from now on.
  void read_as(ColumnFormat format) { format_ = std::move(format); }

  const ColumnFormat& format() const { return format_; }
  Index size() const { return std::ssize(entries_); }
  const Entry& operator[](Index entry) const { return entries_[entry]; }
  bool is_gap(Index entry) const { return entries_[entry].meaning == 0; }
  // Whether the cell was given as text.
  bool is_written(Index entry) const { return entries_[entry].text >= 0; }
  std::string text(Index entry) const;
  uint64_t meaning_of(std::string_view text) const;
  static uint64_t meaning_of(double number);

 private:
  int32_t entry_of_text(const std::string& text);

  ColumnFormat format_;
  KeyIndex positions_;
  std::vector<Entry> entries_;
  std::vector<std::string> texts_;
};

// A number, or a time in ISO 8601.
std::string value_text(double value, const ColumnFormat& format);

}  // namespace askance::checking
