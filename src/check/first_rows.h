#pragma once

#include <cstdint>
#include <vector>

#include "askance/runtime.h"

namespace askance::checking {

// The first row with each key, in bounded memory. Once it is full, the oldest keys make way.
class FirstRows {
 public:
  explicit FirstRows(Index max_slots = Index{1} << 23) : max_slots_(max_slots) {}
  // `row` itself, if the key is new.
  Index first_with(uint64_t key, Index row);

 private:
  struct Slot {
    uint64_t key = 0;
    Index row = -1;
  };

  Index max_slots_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

}  // namespace askance::checking
