#pragma once

#include <optional>

#include "askance/runtime.h"
#include "check/letters.h"

// The channel of typing slips (Kernighan, Church and Gale, 1990), with no table of confusions.
namespace askance::checking {

// Edits are told apart by how often two legitimate values differ in that way.
enum class EditKind {
  kVariant,  // case and spacing
  kMarks,    // punctuation alone
  kLetter,   // one edit of a word
  kCode,     // a digit for a digit, or a letter of a very short word for another
  kDigit,    // any other single edit of digits
  kSeveral,
};
inline constexpr Index kEditKinds = 6;

enum class Operation { kDrop, kAdd, kReplace, kSwap, kOther };
inline constexpr Index kOperations = 5;

struct Edit {
  EditKind kind;
  // The chance that a slip in the source gives just this text.
  double chance;
  Operation operation = Operation::kOther;
};

// The optimal string alignment distance (Damerau), or `limit + 1` if it is above `limit`.
Index edit_distance(TextView from, TextView to, Index limit);

// How `source` would become `text` in at most `limit` edits, when a stray letter or digit is one of
// `alphabet`.
std::optional<Edit> edit_between(TextView source, TextView text, Index limit, double alphabet);

}  // namespace askance::checking
