#pragma once

#include <string>
#include <vector>

#include "table/cell_reader.h"

namespace askance {

class Node;

// Runs of letters and digits, in lower case. Any byte beyond ASCII counts as a letter.
std::vector<std::string> split_words(std::string_view text);

// The words of a column that recur in different texts, the commonest first.
class Vocabulary {
 public:
  Vocabulary() = default;
  // Empty unless the texts are phrases with words in common. Codes and identifiers are not.
  Vocabulary(const Table& table, const Column& column);

  Index size() const { return std::ssize(words_); }
  // How many words of a text are kept.
  Index slots() const { return slots_; }
  // Fills `slots()` entries with the positions of the text's first known words, and then with -1.
  void look_up(std::string_view text, float* out) const;

  void serialize(const Node& node);

 private:
  void index_words();

  std::vector<std::string> words_;
  LevelIndex positions_;
  Index slots_ = 0;
};

}  // namespace askance
