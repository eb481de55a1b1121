#include "table/column_names.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "table/spelling.h"

namespace askance {
namespace {

// In lower case. There is at least one, which may be empty.
std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < name.size(); ++i) {
    const auto letter = static_cast<unsigned char>(name[i]);
    const bool hump = i > 0 && std::isupper(letter) != 0 &&
                      std::islower(static_cast<unsigned char>(name[i - 1])) != 0;
    if ((std::isalpha(letter) == 0 || hump) && !words.back().empty()) words.emplace_back();
    if (std::isalpha(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
  }
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

bool named_like_an_identifier(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  return is_among(words.back(),
                  {"id", "key", "no", "nr", "number", "uid", "serial", "rowid", "idx"}) ||
         is_among(words.front(), {"id", "unnamed"}) ||
         (words.size() == 1 && is_among(words.front(), {"index", "row"}));
}

bool named_like_a_name(const std::string& name) {
  return std::ranges::any_of(words_of(name), [](const std::string& word) {
    return word.ends_with("name") ||
           is_among(word, {"names", "user", "login", "handle", "author", "password", "token",
                           "code", "sku", "symbol", "ticker", "gene", "allele", "genotype"});
  });
}

}  // namespace askance
