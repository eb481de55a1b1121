#pragma once

#include <span>

#include "table/format_evidence.h"

// The one set of rules that types columns, for files, frames and C++ alike.
namespace askance {

// What a column's texts are examined with.
struct FormatQuestion {
  std::string name;
  TextCounts texts;
  // See `examine_texts`.
  ColumnFormat known;
  bool binding = true;
};

// What becomes of a column that can be read in two ways.
enum class Ambiguity { kRefuse, kAsLevels };

// The formats of a table's text columns, from each one's `examine_texts`. One that shows a
// convention settles those that do not. Failing that, dotted dates are day first, 1.234 is a
// fraction if `point_is_usual`, and any other text with two meanings is left to `ambiguity`.
std::vector<ColumnFormat> settle_formats(std::span<const FormatQuestion> columns,
                                         std::vector<FormatEvidence> evidence, bool point_is_usual,
                                         Ambiguity ambiguity);

// The format of any column of a training table. Its kind is never `kText`.
ColumnFormat infer_format(const Table& table, Index position, bool categorical = false,
                          Ambiguity ambiguity = Ambiguity::kRefuse);

// The format of a column of a later table, given the one that it had in training.
ColumnFormat later_format(const Table& table, const Column& column, const ColumnFormat& trained);

}  // namespace askance
