#pragma once

#include "table/cell_reader.h"

// What the texts of one column show about its format.
namespace askance {

// A column's distinct texts, and how many rows have each.
using TextCounts = std::vector<std::pair<std::string_view, Index>>;

struct FormatEvidence {
  // A convention that the texts do not show is left open.
  ColumnFormat format;
  // A text that has two meanings for as long as it is open.
  std::string ambiguous;
};

// Unless its kind is `kText`, `known` fixes the kind. Its conventions hold unless the column
// plainly follows others, or always if they are `binding`.
FormatEvidence examine_texts(const TextCounts& texts, const ColumnFormat& known, bool binding);

}  // namespace askance
