#include "table/words.h"

#include <algorithm>

#include "askance/limits.h"
#include "store/archive.h"

namespace askance {
namespace {

// A word in fewer texts than this only names them.
constexpr Index kMinTexts = 3;
// A word in nearly all of them, such as the prefix of an identifier, tells none apart.
constexpr double kMaxTextShare = 0.9;
constexpr size_t kWords = 4096;
// Enough for a title or a short description. Each takes memory for every row.
constexpr Index kSlots = 32;
constexpr Index kMaxLoadedSlots = 1024;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::vector<std::string> distinct_words(std::string_view text) {
  std::vector<std::string> words = split_words(text);
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : text) {
    const bool upper = letter >= 'A' && letter <= 'Z';
    if (upper || (letter >= 'a' && letter <= 'z') || is_digit(letter) || (letter & 0x80) != 0) {
      words.back() += upper ? static_cast<char>(letter - 'A' + 'a') : letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

Vocabulary::Vocabulary(const Table& table, const Column& column) {
  if (!std::holds_alternative<const int32_t*>(column.cells)) return;
  const std::vector<Index> rows = count_codes(table, column);
  std::vector<std::string_view> texts;
  for (size_t code = 0; code < rows.size(); ++code) {
    if (rows[code] > 0) texts.emplace_back(column.levels[code]);
  }
  const auto is_phrase = [](std::string_view text) {
    return level_name(text).find(' ') != std::string::npos;
  };
  if (3 * std::ranges::count_if(texts, is_phrase) < std::ssize(texts)) return;

  LevelIndex counts;
  for (const std::string_view text : texts) {
    for (const std::string& word : distinct_words(text)) ++counts[word];
  }
  std::vector<std::pair<Index, std::string>> ranked;
  for (const auto& [word, count] : counts) {
    const double share = static_cast<double>(count) / static_cast<double>(texts.size());
    if (count >= kMinTexts && share <= kMaxTextShare) ranked.emplace_back(-count, word);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kWords));
  for (auto& [count, word] : ranked) words_.push_back(std::move(word));
  index_words();

  // The groups of digits in a code recur by chance, so only true words show that this is text.
  Index worded = 0;
  for (const std::string_view text : texts) {
    std::vector<std::string> known = distinct_words(text);
    std::erase_if(known, [&](const std::string& word) { return !positions_.contains(word); });
    slots_ = std::max(slots_, std::min(std::ssize(known), kSlots));
    const auto is_true_word = [](const std::string& word) {
      return word.size() > 2 && std::ranges::none_of(word, is_digit);
    };
    worded += std::ranges::any_of(known, is_true_word) ? 1 : 0;
  }
  if (2 * worded < std::ssize(texts)) *this = {};
}

void Vocabulary::index_words() {
  for (Index i = 0; i < size(); ++i) positions_[words_[i]] = i;
}

void Vocabulary::look_up(std::string_view text, float* out) const {
  float* next = out;
  for (const std::string& word : split_words(text)) {
    const auto found = positions_.find(word);
    if (found == positions_.end() || next == out + slots_) continue;
    const auto position = static_cast<float>(found->second);
    if (std::find(out, next, position) == next) *next++ = position;
  }
  std::fill(next, out + slots_, -1.F);
}

void Vocabulary::serialize(const Node& node) {
  node.field("words", words_);
  node.bounded("slots", slots_, 1, kMaxLoadedSlots);
  require_between("the size of a vocabulary", size(), 1, limits::kCategoryLevels);
  if (node.loading()) index_words();
}

}  // namespace askance
