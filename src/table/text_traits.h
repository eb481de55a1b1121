#pragma once

#include <map>
#include <string_view>

#include "askance/table.h"

namespace askance {

// Something in a cell that its value does not keep, or that may tell against the column's format.
enum class Trait {
  kGivenWord,     // one of the format's own words for missing
  kExcessDigits,  // more than a double or a microsecond holds
  kLeadingZero,
  kPlus,
  kOneDecimal,    // 1.9
  kTrailingZero,  // 1.10
  kShortYear,     // whose century is a guess
  kDigit,
  kMark,       // a point or a comma
  kThousands,  // 1,234
  kYearLast,
  kWiderLayout,  // a time of day among dates, or a zone among local times
};

// The first row with each trait.
using TraitRows = std::map<Trait, Index>;

// Of a trimmed text, the traits that matter to a format of values.
void note_traits(TraitRows& first_rows, std::string_view text, Index row,
                 const ColumnFormat& format);

}  // namespace askance
