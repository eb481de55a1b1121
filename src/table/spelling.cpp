#include "table/spelling.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace askance {
namespace {

// Takes pieces off the front of a text.
struct Scanner {
  bool skip(std::string_view letters) {
    const bool found = !rest.empty() && letters.find(rest.front()) != std::string_view::npos;
    if (found) rest.remove_prefix(1);
    return found;
  }

  bool at_digit() const { return !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest.remove_prefix(1))
      value = 10 * value + (rest.front() - '0');
    sound = sound && digits == 0 && value <= most;
    return value;
  }

  int number_after(std::string_view separators, int most) {
    sound = sound && skip(separators);
    return number(2, most);
  }

  std::string_view rest;
  bool sound = true;
};

// 09:30, 09:30:15.25Z or 09:30:15+02:00, as seconds from midnight in UTC
double read_clock(Scanner& in) {
  double seconds = 3600 * in.number(2, 24);
  seconds += 60 * in.number_after(":", 59);
  if (in.skip(":")) seconds += in.number(2, 60);
  if (in.skip(".,")) {
    for (double unit = 0.1; in.at_digit(); unit /= 10) seconds += unit * in.number(1, 9);
  }
  in.skip(" ");
  if (in.skip("Z") || in.rest.empty()) return seconds;
  const int sign = in.rest.front() == '-' ? -1 : 1;
  seconds -= sign * 3600 * in.number_after("+-", 23);
  if (in.skip(":") || in.at_digit()) seconds -= sign * 60 * in.number(2, 59);
  return seconds;
}

std::optional<double> parse_time(std::string_view text) {
  Scanner in{text};
  const std::chrono::year year(in.number(4, 9999));
  const int month = in.number_after("-/", 12);
  const std::chrono::year_month_day date = year / month / in.number_after("-/", 31);
  const double clock = in.skip("T ") ? read_clock(in) : 0;
  if (!in.sound || !in.rest.empty() || !date.ok()) return std::nullopt;
  const auto days = std::chrono::sys_days(date).time_since_epoch().count();
  return 86400 * static_cast<double>(days) + clock;
}

std::optional<double> parse_boolean(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_value(std::string_view text, ColumnKind kind) {
  const std::optional<double> number = parse_number(text);
  if (kind == ColumnKind::kNumber || (number && std::isnan(*number))) return number;
  return kind == ColumnKind::kTime ? parse_time(level_name(text)) : parse_boolean(level_name(text));
}

ColumnKind value_kind(const Column& column) {
  if (!std::holds_alternative<const int32_t*>(column.cells)) return column.kind;
  const auto levels_of = [&](ColumnKind kind) {
    return std::ranges::count_if(column.levels, [&](const std::string& level) {
      return !std::isnan(parse_value(level, kind).value_or(kMissing));
    });
  };
  const auto numbers = levels_of(ColumnKind::kNumber);
  if (numbers == std::ssize(column.levels)) return ColumnKind::kNumber;
  if (levels_of(ColumnKind::kTime) > numbers) return ColumnKind::kTime;
  return numbers == 0 && levels_of(ColumnKind::kBoolean) > 0 ? ColumnKind::kBoolean
                                                             : ColumnKind::kNumber;
}

}  // namespace askance
