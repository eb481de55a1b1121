#include "table/time_text.h"

#include <array>
#include <chrono>

#include "table/scanner.h"

namespace askance {
namespace {

constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
// A year of two digits lies in 1969 to 2068, as in POSIX.
constexpr int kFirstShortYear = 69;
constexpr size_t kShortestDate = 6;  // 1/2/03

// -1 unless a number of so many digits is next.
inline int take_number(Scanner& in, size_t min_digits, size_t max_digits) {
  int value = 0;
  size_t digits = 0;
  for (; digits < max_digits && in.at_digit(); ++digits) value = 10 * value + (in.take(1)[0] - '0');
  return digits >= min_digits ? value : -1;
}

// A day, a month or a year.
struct Part {
  int value = -1;
  size_t digits = 0;  // none for a month's name
};

Part take_part(Scanner& in) {
  const size_t before = in.rest.size();
  if (in.at_digit()) {
    const int value = take_number(in, 1, 4);
    const size_t digits = before - in.rest.size();
    if (!in.rest.empty() && is_letter(in.rest[0])) in.skip_word({"st", "nd", "rd", "th"});
    return {digits == 3 ? -1 : value, digits};
  }
  const std::string_view name = in.take_while(is_letter);
  for (int month = 0; month < 12 && name.size() >= 3; ++month) {
    if (equal_ignoring_case(name, kMonths[month].substr(0, name.size()))) return {month + 1, 0};
  }
  return {};
}

std::optional<double> take_clock(Scanner& in) {
  int hour = take_number(in, 1, 4);
  const int minute = in.skip(":") ? take_number(in, 2, 2) : -1;
  const bool has_seconds = in.skip(":");
  double second = has_seconds ? take_number(in, 2, 2) : 0;
  if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 60) return std::nullopt;
  if (has_seconds && in.skip(".,")) {
    for (double unit = 0.1; in.at_digit(); unit /= 10) second += unit * take_number(in, 1, 1);
  }
  in.skip(" ");
  if (in.skip_word({"am", "a.m."})) {
    hour %= 12;
  } else if (in.skip_word({"pm", "p.m."})) {
    hour = hour % 12 + 12;
  }
  return 3600 * hour + 60 * minute + second;
}

// Seconds ahead of UTC.
std::optional<double> take_offset(Scanner& in) {
  if (in.skip_word({"z", "utc", "gmt"}) && in.rest.empty()) return 0;
  const int sign = in.rest.starts_with('-') ? -1 : 1;
  const int hours = in.skip("+-") ? take_number(in, 2, 2) : -1;
  const int minutes = in.skip(":") || in.at_digit() ? take_number(in, 2, 2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return sign * (3600 * hours + 60 * minutes);
}

std::optional<DateText> take_day(Scanner& in) {
  const Part first = take_part(in);
  const char mark = in.rest.empty() ? '\0' : in.rest[0];
  if (first.value < 0 || !in.skip_all("-/. ")) return std::nullopt;
  const Part second = take_part(in);
  const bool named = first.digits == 0 || second.digits == 0;
  if (second.value < 0 || second.digits > 2 ||
      !(named ? in.skip_all("-/., ") : mark != ' ' && in.skip({&mark, 1})))
    return std::nullopt;
  const Part third = take_part(in);
  if (third.value < 0 || third.digits == 0) return std::nullopt;
  DateText date{.parts = {first.value, second.value, third.value}};
  if (first.digits == 4) {
    date.order = DateOrder::kYearFirst;
    return date;
  }
  date.short_year = third.digits == 2;
  // A dotted date with a short year must be padded, or version 1.2.10 would be one.
  if (third.digits == 1 ||
      (!named && mark == '.' && date.short_year && first.digits + second.digits < 4))
    return std::nullopt;
  if (named) date.order = first.digits == 0 ? DateOrder::kMonthFirst : DateOrder::kDayFirst;
  return date;
}

}  // namespace

std::optional<DateText> split_date(std::string_view text) {
  Scanner in{text};
  if (text.size() < kShortestDate) return std::nullopt;
  // A month's or a weekday's name has three letters.
  if (!in.at_digit() && !std::ranges::all_of(text.substr(0, 3), is_letter)) return std::nullopt;
  if (!in.at_digit() && in.skip_word({"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) {
    in.take_while(is_letter);
    in.skip_all(", ");
  }
  std::optional<DateText> date = take_day(in);
  if (!date || in.rest.empty()) return date;
  const std::optional<double> clock = in.skip_all("Tt, ") ? take_clock(in) : std::nullopt;
  in.skip(" ");
  date->layout = in.rest.empty() ? ValueLayout::kDateTime : ValueLayout::kZonedDateTime;
  const std::optional<double> offset = in.rest.empty() ? 0 : take_offset(in);
  if (!clock || *clock >= 25 * 3600 || !offset || !in.rest.empty()) return std::nullopt;
  date->clock = *clock - *offset;
  return date;
}

std::optional<double> DateText::seconds(DateOrder column_order) const {
  const DateOrder used = order == DateOrder::kUnknown ? column_order : order;
  auto [day, month, year] = std::to_array(parts);
  if (used == DateOrder::kMonthFirst) std::swap(day, month);
  if (used == DateOrder::kYearFirst) std::swap(day, year);
  if (short_year) year += year < kFirstShortYear ? 2000 : 1900;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (day > 31 || !date.ok()) return std::nullopt;
  return 86400 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         clock;
}

bool has_long_fraction(std::string_view text) {
  return has_digits_after(text, '.', 7) || has_digits_after(text, ',', 7);
}

std::optional<double> parse_clock(std::string_view text) {
  Scanner in{text};
  const std::optional<double> seconds = take_clock(in);
  return in.rest.empty() ? seconds : std::nullopt;
}

}  // namespace askance
