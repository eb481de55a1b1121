#pragma once

#include "askance/runtime.h"

namespace askance {

// Where a column's odd texts are slips, and where they are part of what it holds.
struct TypingRecipe {
  // Past both limits the words are no accident: the column holds codes, some of them all digits.
  double max_word_share = 0.1;
  size_t max_distinct_words = 3;
  // A word that so many rows repeat among values, as "pending" might be, was put there on purpose.
  Index min_repeats = 10;
  double min_placeholder_share = 0.05;
  // If it has digits, as the weight class 120+ does, the numbers beside it are classes too.
  double min_class_share = 0.02;
  // "none" is a level where it is about as common as levels are.
  Index min_literal_rows = 3;
  double min_literal_share = 0.01;
  // One or two cells in another convention are mistakes, and not a change of convention.
  Index min_rival_texts = 3;
  // With its country's code, hardly any phone number is shorter.
  Index min_phone_digits = 8;
  // Two spellings are two levels, as grades a and A may be, if the rarer is too common for a slip.
  Index min_variant_rows = 3;
  double max_variant_share = 0.1;
};
inline constexpr TypingRecipe kTyping;

inline bool reaches(Index rows, double share, Index total) {
  return static_cast<double>(rows) >= share * static_cast<double>(total);
}

}  // namespace askance
