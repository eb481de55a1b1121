#pragma once

#include "compute/matrix.h"

namespace askance {

// How far each candidate cut of a node lowers a penalised squared error. A candidate is four
// numbers: the sums of three outputs and of the weights over the rows that it sends left. `total`
// is the same over all the node's rows. With S the outputs' sums, W the weight's and E = |S|^2 / (W
// + ridge),
//   gains += E_left + E_right - E_total,
// or zero if that is negative or a side weighs less than `min_weight`.
template <class T>
struct CutGains {
  static constexpr Index kBatch = 16;

  View<T> gains;  // (1, a multiple of kBatch)
  const T* candidates;
  const T* total;
  T ridge;
  T min_weight;
  void run() const;
};

// Adds one row's leaves of many decision tables, whose vector lanes are the tables. Column t of
// `features`, `lows` and `widths` holds table t's questions, of which the first gives the highest
// bit:
//   bit = uint8(bins[feature] - low) > width,    sums[k] += values[(starts[t] + bits) outputs + k].
template <class T>
struct TableLeaves {
  View<T> sums;      // (1, outputs)
  In<uint8_t> bins;  // (1, features)
  In<uint8_t> features;
  In<uint8_t> lows;
  In<uint8_t> widths;
  const Index* starts;
  const T* values;
  void run() const;
};

// A tree's cuts, asked of all rows at once. Every row starts in slot 0, and cut k moves those of
// its slot to slot k + 1 if uint8(bin - low) > width. `slots` is a whole row of scratch memory.
template <class Byte>
struct SplitSlots {
  struct Cut {
    uint16_t feature;
    Byte slot, low, width;
  };

  Byte* slots;
  In<Byte> bins;  // (features, rows)
  std::span<const Cut> cuts;
  void run() const;
};

}  // namespace askance
