#pragma once

#include "table/cell_reader.h"

// Values that are given as text.
namespace askance {

// What a column holds: its own kind or, for codes, the kind that its levels would have if they
// were read as values. That is a time, a boolean or, failing those, a number.
ColumnKind value_kind(const Column& column);

// NaN for a usual spelling of a gap, and nothing if `text` is no value of that kind. A time is
// ISO 8601, since other layouts are ambiguous, and is UTC unless it has an offset.
std::optional<double> parse_value(std::string_view text, ColumnKind kind);

}  // namespace askance
