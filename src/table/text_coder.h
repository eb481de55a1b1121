#pragma once

#include <cstring>
#include <string_view>

#include "table/key_index.h"

namespace askance {

// Numbers distinct texts in the order of their first appearance. They must outlive it.
class TextCoder {
 public:
  int32_t code(std::string_view text) {
    for (uint64_t key = key_of(text);; ++key) {
      const int32_t code = index_.number(key);
      if (code == std::ssize(texts_)) texts_.push_back(text);
      if (texts_[code] == text) return code;
    }
  }

  const std::vector<std::string_view>& texts() const { return texts_; }

 private:
  // Overlapping loads, since most texts are so short that a loop over bytes would be the cost.
  static uint64_t key_of(std::string_view text) {
    const size_t size = text.size();
    const auto load = [&]<class T>(T bits, size_t at) {
      std::memcpy(&bits, text.data() + at, sizeof(bits));
      return uint64_t{bits};
    };
    if (size == 0) return 0;
    if (size < 4)
      return load(uint8_t{}, 0) << 24 | load(uint8_t{}, size / 2) << 16 |
             load(uint8_t{}, size - 1) << 8 | size;
    if (size < 8) return combined(size, load(uint32_t{}, 0) << 32 | load(uint32_t{}, size - 4));
    uint64_t key = combined(size, load(uint64_t{}, size - 8));
    for (size_t at = 0; at + 8 < size; at += 8) key = combined(key, load(uint64_t{}, at));
    return key;
  }

  KeyIndex index_;
  std::vector<std::string_view> texts_;
};

}  // namespace askance
