#include "check/suspicion.h"

#include <array>

#include "check/letters.h"
#include "check/odds.h"

namespace askance {

std::string_view kind_name(FindingKind kind) {
  constexpr std::array kNames{"unreadable", "sentinel", "missing",       "misspelling",
                              "variant",    "format",   "contradiction", "decimal point",
                              "sign",       "unit",     "outlier",       "repeated"};
  return kNames.at(static_cast<size_t>(kind));
}

namespace checking {

double Suspicion::confidence() const { return chance_of(odds) * blame; }

void Suspicion::supply(std::string value, double chance) {
  // A gap whose value is known was hardly meant.
  constexpr double kSure = 0.9, kKnownGap = 4;
  if (kind == FindingKind::kMissing && listed() && chance > kSure) odds *= kKnownGap;
  expected = std::move(value);
  expected_chance = chance;
}

void Suspicion::merge(Suspicion other) {
  // What a cell shows by itself says best what happened to it, and it comes first.
  if (!listed() && other.odds > odds) std::swap(*this, other);
  const double together = 1 - (1 - confidence()) * (1 - other.confidence());
  if (other.listed() && other.expected_chance > expected_chance && other.expected != expected) {
    reason += "; " + other.reason;
    expected = std::move(other.expected);
    expected_chance = other.expected_chance;
  } else if (other.expected == expected) {
    expected_chance = 1 - (1 - expected_chance) * (1 - other.expected_chance);
  }
  odds = std::max(odds, odds_of(together));
  blame = together / chance_of(odds);
}

Suspicion* Suspicions::at(Index row, Index column) {
  const int32_t position = positions_[(row - first_row_) * columns_ + column + 1];
  return position < 0 ? nullptr : &all_[position];
}

void Suspicions::add(Index row, Index column, Suspicion suspicion) {
  if (Suspicion* earlier = at(row, column)) return earlier->merge(std::move(suspicion));
  if (suspicion.odds < kMinOdds) return;
  positions_[(row - first_row_) * columns_ + column + 1] = static_cast<int32_t>(all_.size());
  all_.push_back(std::move(suspicion));
}

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 60;
  if (text.size() <= kLongest) return "'" + std::string(text) + "'";
  const Text letters = decoded(text);
  return "'" + encoded(letters.substr(0, kLongest)) + (letters.size() > kLongest ? "...'" : "'");
}

static std::string with_commas(double count) {
  std::string text = std::to_string(std::llround(count));
  for (Index at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

std::string counted(double count, std::string_view noun) {
  return with_commas(count) + " " + std::string(noun) + (std::llround(count) == 1 ? "" : "s");
}

std::string some_of(double some, double count, std::string_view noun) {
  return (some < count ? with_commas(some) + " of "
          : count > 2  ? "all "
                       : "") +
         counted(count, noun);
}

}  // namespace checking
}  // namespace askance
