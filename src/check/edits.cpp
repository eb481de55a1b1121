#include "check/edits.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace askance::checking {
namespace {

// A slip drops, adds, replaces or swaps a character about equally often.
constexpr double kOperation = 0.22;
// The chance that a slip is one given change of case or spacing, or of punctuation.
constexpr double kVariant = 0.03;
constexpr double kMarks = 0.003;
// The chance that a stray key repeats the one before, or is a given mark.
constexpr double kDoubled = 0.2, kMarkKey = 0.03;
// Each further edit in one cell.
constexpr double kAnother = 0.3;

// Whether the character at `at` belongs to a word of one or two letters or three capitals, as in
// "Type B".
bool in_short_word(TextView text, size_t at) {
  size_t first = at, end = at;
  while (first > 0 && is_letter(text[first - 1])) --first;
  while (end < text.size() && is_letter(text[end])) ++end;
  const bool capitals = std::all_of(text.begin() + first, text.begin() + end,
                                    [](char32_t c) { return lower(c) != c; });
  return end > at && end - first <= (capitals ? 3 : 2);
}

Edit single_edit(TextView source, TextView text, double alphabet) {
  const auto at = static_cast<size_t>(std::ranges::mismatch(source, text).in1 - source.begin());
  const double place = kOperation / static_cast<double>(std::max<size_t>(source.size(), 1));
  const auto kind_of = [](char32_t c) {
    return is_digit(c) ? EditKind::kDigit : is_mark(c) ? EditKind::kMarks : EditKind::kLetter;
  };
  const auto key_chance = [&](char32_t c) {
    return is_mark(c) || is_space(c) ? kMarkKey : 1 / alphabet;
  };
  if (text.size() < source.size()) {
    // Dropping any character of a run gives the same text.
    size_t first = at;
    while (first > 0 && source[first - 1] == source[at]) --first;
    return {kind_of(source[at]), place * static_cast<double>(at - first + 1), Operation::kDrop};
  }
  if (text.size() > source.size()) {
    const bool doubled = at > 0 && text[at - 1] == text[at];
    return {kind_of(text[at]), place * std::max(doubled ? kDoubled : 0, key_chance(text[at])),
            Operation::kAdd};
  }
  if (at + 1 < text.size() && text[at + 1] != source[at + 1]) {
    return {is_digit(text[at]) && is_digit(source[at]) ? EditKind::kDigit : EditKind::kLetter,
            kOperation / static_cast<double>(source.size() - 1), Operation::kSwap};
  }
  const bool code = (is_digit(source[at]) && is_digit(text[at])) ||
                    (in_short_word(source, at) && in_short_word(text, at)) ||
                    (is_mark(source[at]) && is_mark(text[at]));
  return {code ? EditKind::kCode : EditKind::kLetter, place * key_chance(text[at]),
          Operation::kReplace};
}

}  // namespace

Index edit_distance(TextView from, TextView to, Index limit) {
  for (; !from.empty() && !to.empty() && from.front() == to.front(); to.remove_prefix(1))
    from.remove_prefix(1);
  for (; !from.empty() && !to.empty() && from.back() == to.back(); to.remove_suffix(1))
    from.remove_suffix(1);
  const Index n = std::ssize(from), m = std::ssize(to), beyond = limit + 1;
  if (std::abs(n - m) > limit) return beyond;
  if (n * m <= 1) return std::max(n, m);
  // Three rows of the usual table, within `limit` of its diagonal.
  std::vector<Index> rows(3 * (m + 2), beyond);
  Index *older = rows.data(), *old = older + m + 2, *now = old + m + 2;
  std::iota(old, old + m + 1, 0);
  for (Index i = 1; i <= n; ++i) {
    const Index first = std::max<Index>(1, i - limit), last = std::min(m, i + limit);
    Index least = now[first - 1] = first == 1 ? i : beyond;
    for (Index j = first; j <= last; ++j) {
      now[j] = std::min({old[j] + 1, now[j - 1] + 1, old[j - 1] + (from[i - 1] != to[j - 1])});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        now[j] = std::min(now[j], older[j - 2] + 1);
      least = std::min(least, now[j]);
    }
    if (least > limit) return beyond;
    now[last + 1] = beyond;
    std::swap(older, old);
    std::swap(old, now);
  }
  return std::min(old[m], beyond);
}

std::optional<Edit> edit_between(TextView source, TextView text, Index limit, double alphabet) {
  const Index distance = edit_distance(source, text, limit);
  if (distance == 0) return std::nullopt;
  std::optional<Edit> edit;
  if (distance == 1) {
    edit = single_edit(source, text, alphabet);
  } else if (distance <= limit) {
    const double each = kOperation / static_cast<double>(source.size()) / std::sqrt(alphabet);
    edit = {EditKind::kSeveral, each * std::pow(kAnother * each, distance - 1)};
  }
  const Text bare = skeleton(text, false);
  if (bare.empty() || bare != skeleton(source, false)) return edit;
  const Operation operation = edit ? edit->operation : Operation::kOther;
  const double typed = edit ? edit->chance : 0;
  if (skeleton(source, true) == skeleton(text, true))
    return Edit{EditKind::kVariant, kVariant + typed, operation};
  return Edit{edit && edit->kind == EditKind::kCode ? EditKind::kCode : EditKind::kMarks,
              kMarks + typed, operation};
}

}  // namespace askance::checking
