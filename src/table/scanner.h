#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace askance {

// These know ASCII alone, so that no locale changes how a table is read.
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
inline bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

// Takes pieces off the front of a text.
struct Scanner {
  // One of the characters.
  bool skip(std::string_view characters) {
    const bool found = !rest.empty() && std::ranges::find(characters, rest[0]) != characters.end();
    if (found) rest.remove_prefix(1);
    return found;
  }

  bool skip_all(std::string_view characters) {
    const size_t before = rest.size();
    while (skip(characters)) {
    }
    return rest.size() < before;
  }

  // One of the words, in any case.
  bool skip_word(std::initializer_list<std::string_view> words) {
    if (rest.empty()) return false;
    const char first = to_lower(rest[0]);
    for (const std::string_view word : words) {
      if (first == to_lower(word[0]) && equal_ignoring_case(rest.substr(0, word.size()), word))
        return !take(word.size()).empty();
    }
    return false;
  }

  std::string_view take(size_t size) {
    const std::string_view piece = rest.substr(0, size);
    rest.remove_prefix(piece.size());
    return piece;
  }

  template <class Test>
  std::string_view take_while(const Test& test) {
    return take(static_cast<size_t>(std::ranges::find_if_not(rest, test) - rest.begin()));
  }

  bool at_digit() const { return !rest.empty() && is_digit(rest[0]); }

  std::string_view rest;
};

inline bool has_digits_after(std::string_view text, char mark, size_t digits) {
  for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) {
    if (Scanner{text.substr(at + 1)}.take_while(is_digit).size() >= digits) return true;
  }
  return false;
}

}  // namespace askance
