#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "askance/runtime.h"

namespace askance {

constexpr uint64_t combined(uint64_t key, uint64_t more) {
  const uint64_t product = (std::rotl(key, 23) ^ more ^ (more >> 32)) * 0x9e3779b97f4a7c15;
  return (product ^ (product >> 29)) + 1;
}

// Positions by 64-bit key, with open addressing: several times as fast as std::unordered_map, and
// every cell of a table goes through one.
class KeyIndex {
 public:
  static constexpr int32_t kAbsent = -1;

  int32_t find(uint64_t key) const { return slots_[slot_of(key)].position; }

  // The key's position, which is `fresh` if it had none.
  int32_t emplace(uint64_t key, Index fresh) {
    if (2 * size_ >= std::ssize(slots_)) grow();
    Slot& slot = slots_[slot_of(key)];
    if (slot.position == kAbsent) {
      slot = {key, static_cast<int32_t>(fresh)};
      ++size_;
    }
    return slot.position;
  }

  // Numbers keys in the order of their first appearance.
  int32_t number(uint64_t key) { return emplace(key, size_); }
  Index size() const { return size_; }

 private:
  struct Slot {
    uint64_t key = 0;
    int32_t position = kAbsent;
  };

  size_t slot_of(uint64_t key) const {
    const size_t mask = slots_.size() - 1;
    size_t at = combined(0, key) & mask;
    while (slots_[at].position != kAbsent && slots_[at].key != key) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.position != kAbsent) slots_[slot_of(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  Index size_ = 0;
};

}  // namespace askance
