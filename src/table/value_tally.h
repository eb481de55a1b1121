#pragma once

#include "table/format_evidence.h"

namespace askance {

// How a column's texts fare as values of one kind. Such text may follow one of two conventions:
// a decimal point or comma, and the day or the month first.
struct ValueTally {
  Index values = 0;  // rows that either convention reads
  TextCounts words;  // and those that neither does
  // What one convention reads and the other does not.
  Index only_rows[2] = {};
  Index only_texts[2] = {};
  // The least of the texts that they read differently.
  std::string_view ambiguous;
  // Under each convention.
  ValueLayout layout[2] = {};
  std::string unit;
};

// `texts` are trimmed, and none is missing. An empty `unit` is looked for. With `point_only`, a
// text that needs a decimal comma is a word.
ValueTally tally_numbers(const TextCounts& texts, const std::string& unit, bool point_only = false);
ValueTally tally_dates(const TextCounts& texts, DateOrder given);

Index rows_of(const TextCounts& texts);

}  // namespace askance
