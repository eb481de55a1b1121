#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "askance/runtime.h"

namespace askance {

// Counter-based random numbers (the SplitMix64 mixer). A number depends on the chain of forks and
// on its counter alone, so no result depends on which thread asks, or when.
class Random {
 public:
  constexpr Random() : Random(0) {}
  explicit constexpr Random(uint64_t seed) : key_(mix(seed + kGolden)) {}

  constexpr Random fork(Index tag) const { return Random(~bits_at(static_cast<uint64_t>(tag))); }
  constexpr uint64_t bits_at(uint64_t counter) const { return mix(key_ + counter * kGolden); }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits_at(next_++) >> 12) + 0.5) * 0x1p-52; }
  Index below(Index count) {
    return static_cast<Index>(bits_at(next_++) % static_cast<uint64_t>(count));
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  // Entry `position` of a permutation of [0, count) that is never stored: a Feistel network on the
  // next power of four, repeated until it lands in range.
  Index permuted(Index position, Index count) const {
    const int half = (static_cast<int>(std::bit_width(static_cast<uint64_t>(count))) + 1) / 2;
    const uint64_t mask = (uint64_t{1} << half) - 1;
    auto value = static_cast<uint64_t>(position);
    do {
      for (uint64_t round = 0; round < 4; ++round) {
        const uint64_t low = value & mask;
        value = (low << half) | (((value >> half) ^ bits_at(4 * low + round)) & mask);
      }
    } while (value >= static_cast<uint64_t>(count));
    return static_cast<Index>(value);
  }

  // At most `wanted` distinct numbers below `count`, in random order.
  std::vector<Index> choose(Index wanted, Index count) const {
    std::vector<Index> chosen(static_cast<size_t>(wanted < count ? wanted : count));
    for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = permuted(i, count);
    return chosen;
  }

 private:
  static constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;

  static constexpr uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  uint64_t key_;
  uint64_t next_ = 0;
};

}  // namespace askance
