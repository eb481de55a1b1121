#include "check/first_rows.h"

#include <algorithm>

namespace askance::checking {

// A bucket of slots, which is two cache lines.
constexpr size_t kWays = 8;

Index FirstRows::first_with(uint64_t key, Index row) {
  const auto bucket_of = [&](uint64_t of) {
    return slots_.begin() + static_cast<Index>(of & (slots_.size() - kWays));
  };
  for (;;) {
    const auto bucket = bucket_of(key);
    for (auto slot = bucket; slot != bucket + kWays; ++slot) {
      if (slot->row >= 0 && slot->key == key) return slot->row;
    }
    const auto oldest = std::ranges::min_element(bucket, bucket + kWays, {}, &Slot::row);
    if (oldest->row < 0 || std::ssize(slots_) >= max_slots_) {
      *oldest = {key, row};
      return row;
    }
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.row >= 0)
        *std::ranges::min_element(bucket_of(slot.key), bucket_of(slot.key) + kWays, {},
                                  &Slot::row) = slot;
    }
  }
}

}  // namespace askance::checking
