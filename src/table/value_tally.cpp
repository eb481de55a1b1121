#include "table/value_tally.h"

#include <array>
#include <cmath>
#include <map>

#include "table/number_text.h"
#include "table/scanner.h"
#include "table/time_text.h"

namespace askance {
namespace {

// A word after a number is a unit only if the column repeats it, as an address would not.
constexpr double kMinWordUnitShare = 0.8;
constexpr double kDay = 86400;
constexpr double kInt64Limit = 0x1p63;

using Readings = std::array<std::optional<double>, 2>;

void count(ValueTally& tally, std::string_view text, Index rows, const Readings& readings) {
  if (!readings[0] && !readings[1]) {
    tally.words.emplace_back(text, rows);
    return;
  }
  tally.values += rows;
  if (!readings[0] || !readings[1]) {
    tally.only_rows[readings[0] ? 0 : 1] += rows;
    ++tally.only_texts[readings[0] ? 0 : 1];
  } else if (*readings[0] != *readings[1] && (tally.ambiguous.empty() || text < tally.ambiguous)) {
    tally.ambiguous = text;
  }
}

std::string usual_unit(const TextCounts& texts) {
  std::map<std::pair<std::string_view, bool>, Index> units;
  Index numbers = 0;
  for (const auto& [text, rows] : texts) {
    const std::optional<NumberText> number = split_number(text);
    numbers += number ? rows : 0;
    if (number && !number->unit.empty()) units[{number->unit, number->unit_is_word}] += rows;
  }
  if (units.empty()) return {};
  const auto& [key, rows] =
      *std::ranges::max_element(units, {}, [](const auto& entry) { return entry.second; });
  const auto& [unit, is_word] = key;
  // A percent sign changes what the bare numbers mean, so a stray one must not set it.
  const double needed = is_word ? kMinWordUnitShare : unit == "%" ? 0.5 : 0;
  return static_cast<double>(rows) >= needed * static_cast<double>(numbers) ? std::string(unit)
                                                                            : "";
}

}  // namespace

Index rows_of(const TextCounts& texts) {
  Index rows = 0;
  for (const auto& entry : texts) rows += entry.second;
  return rows;
}

ValueTally tally_numbers(const TextCounts& texts, const std::string& unit, bool point_only) {
  ValueTally tally{.layout = {ValueLayout::kWhole, ValueLayout::kWhole}};
  tally.unit = unit.empty() ? usual_unit(texts) : unit;
  Index clocks = 0;
  double latest_clock = 0;
  for (const auto& [text, rows] : texts) {
    Readings readings;
    const std::optional<NumberText> number = split_number(text);
    if (number && (number->unit.empty() || equal_ignoring_case(number->unit, tally.unit))) {
      const bool marked = number->digits.find_first_of(".,") != std::string_view::npos;
      readings[0] = number->value('.');
      readings[1] = marked && !point_only ? number->value(',') : readings[0];
      for (const int c : {0, 1}) {
        const bool whole =
            number->digits.find_first_of(c == 0 ? ".eE" : ",eE") == std::string_view::npos;
        if (readings[c] && !(whole && std::trunc(*readings[c]) == *readings[c] &&
                             std::abs(*readings[c]) <= kInt64Limit))
          tally.layout[c] = ValueLayout::kDecimal;
      }
    } else if (const std::optional<double> seconds = parse_clock(text)) {
      readings = {seconds, seconds};
      clocks += rows;
      latest_clock = std::max(latest_clock, *seconds);
    }
    count(tally, text, rows, readings);
  }
  if (2 * clocks > tally.values)
    tally.layout[0] = tally.layout[1] =
        latest_clock < kDay ? ValueLayout::kClock : ValueLayout::kDuration;
  return tally;
}

ValueTally tally_dates(const TextCounts& texts, DateOrder given) {
  ValueTally tally{.layout = {ValueLayout::kDate, ValueLayout::kDate}};
  const bool year_first = given == DateOrder::kYearFirst;
  for (const auto& [text, rows] : texts) {
    Readings readings;
    if (const std::optional<DateText> date = split_date(text)) {
      readings = {date->seconds(year_first ? given : DateOrder::kDayFirst),
                  date->seconds(year_first ? given : DateOrder::kMonthFirst)};
      tally.layout[0] = tally.layout[1] = std::max(tally.layout[0], date->layout);
    }
    count(tally, text, rows, readings);
  }
  return tally;
}

}  // namespace askance
