#pragma once

#include <string_view>

#include "askance/table.h"

// Dates, times of day and durations as people write them.
namespace askance {

// A date whose day and month may not be told apart yet.
struct DateText {
  // Since 1970, in UTC. Nothing if there is no such day. An unknown order is taken as day first.
  std::optional<double> seconds(DateOrder order) const;

  int parts[3] = {};  // as they are written
  // Of `parts`, if the text shows it, as a month's name or a year in front does.
  DateOrder order = DateOrder::kUnknown;
  bool short_year = false;
  double clock = 0;
  ValueLayout layout = ValueLayout::kDate;
};

// 2024-01-31T09:30+01:00, 31/1/24, Wed, January 31st, 2024 9:30 am
std::optional<DateText> split_date(std::string_view text);

// Whether a time has digits beyond the microsecond.
bool has_long_fraction(std::string_view text);

// 13:05, 1:05:30 pm or 36:00, as seconds
std::optional<double> parse_clock(std::string_view text);

}  // namespace askance
