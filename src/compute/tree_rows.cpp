#include "compute/tree_rows.h"

#include "compute/dispatch.h"
#include "compute/scratch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/tree_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
void execute(const CutGains<T>& given) {
  const CutGains<T> op = given;
  const auto explained = [&](Vec<T> a, Vec<T> b, Vec<T> c, Vec<T> weight) HWY_ATTR {
    return hn::MulAdd(a, a, hn::MulAdd(b, b, c * c)) / (weight + splat<T>(op.ridge));
  };
  const Vec<T> all_a = splat<T>(op.total[0]);
  const Vec<T> all_b = splat<T>(op.total[1]);
  const Vec<T> all_c = splat<T>(op.total[2]);
  const Vec<T> weight = splat<T>(op.total[3]);
  const Vec<T> uncut = explained(all_a, all_b, all_c, weight);
  for (const auto at : Sweep<T>(op.gains.cols)) {
    Vec<T> a, b, c, left;
    hn::LoadInterleaved4(Tag<T>(), op.candidates + 4 * at.first, a, b, c, left);
    const Vec<T> cut =
        explained(a, b, c, left) + explained(all_a - a, all_b - b, all_c - c, weight - left);
    const auto allowed =
        hn::And(cut > uncut, hn::Min(left, weight - left) >= splat<T>(op.min_weight));
    at.add(op.gains[0], hn::IfThenElseZero(allowed, cut - uncut));
  }
}

// A shuffle looks among 16 bytes at a time.
HWY_INLINE Vec<uint8_t> look_up(In<uint8_t> bins, Vec<uint8_t> features) {
#if HWY_TARGET == HWY_SCALAR
  return splat<uint8_t>(bins[0][hn::GetLane(features)]);
#else
  const Vec<uint8_t> places = hn::And(features, splat<uint8_t>(15));
  const Vec<uint8_t> firsts = features - places;
  Vec<uint8_t> found = splat<uint8_t>(0);
  for (Index first = 0; first < bins.cols; first += 16) {
    const Vec<uint8_t> own = hn::LoadDup128(Tag<uint8_t>(), bins[0] + first);
    found =
        hn::IfThenElse(firsts == splat<uint8_t>(first), hn::TableLookupBytes(own, places), found);
  }
  return found;
#endif
}

template <class T>
void execute(const TableLeaves<T>& op) {
  const auto [sums, bins, features, lows, widths, starts, values] = op;
  const ScratchScope scope;
  uint8_t* answers = scratch<uint8_t>(1, features.cols)[0];
  for (const auto at : Sweep<uint8_t>(features.cols)) {
    Vec<uint8_t> bits = splat<uint8_t>(0);
    for (Index q = 0; q < features.rows; ++q) {
      const Vec<uint8_t> moved = look_up(bins, at.load(features[q])) - at.load(lows[q]);
      bits = bits + bits + hn::Min(hn::SaturatedSub(moved, at.load(widths[q])), splat<uint8_t>(1));
    }
    hn::StoreU(bits, Tag<uint8_t>(), answers + at.first);  // scratch rows are whole cache lines
  }
  for (Index k = 0; k < sums.cols; ++k) {
    T sum = sums[0][k];
    for (Index t = 0; t < features.cols; ++t)
      sum += values[(starts[t] + answers[t]) * sums.cols + k];
    sums[0][k] = sum;
  }
}

// Each cut waits for the one before, so several vectors go side by side.
template <int kVectors, class Byte>
HWY_INLINE void split_slots(const SplitSlots<Byte>& op, Index first) {
  Vec<Byte> slots[kVectors];
  for (Vec<Byte>& slot : slots) slot = splat<Byte>(0);
  Vec<Byte> next = splat<Byte>(0);
  for (const auto& cut : op.cuts) {
    const Byte* bins = op.bins[cut.feature] + first;
    next = next + splat<Byte>(1);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      const Vec<Byte> moved =
          hn::LoadU(Tag<Byte>(), bins + v * kLanes<Byte>) - splat<Byte>(cut.low);
      const auto moves = hn::And(moved > splat<Byte>(cut.width), slots[v] == splat<Byte>(cut.slot));
      slots[v] = hn::IfThenElse(moves, next, slots[v]);
    }
  }
  for (int v = 0; v < kVectors; ++v)
    hn::StoreU(slots[v], Tag<Byte>(), op.slots + first + v * kLanes<Byte>);
}

template <class Byte>
void execute(const SplitSlots<Byte>& op) {
  Index first = 0;
  for (; first + 7 * kLanes<Byte> < op.bins.cols; first += 8 * kLanes<Byte>)
    split_slots<8>(op, first);
  for (; first + kLanes<Byte> < op.bins.cols; first += 2 * kLanes<Byte>) split_slots<2>(op, first);
  if (first < op.bins.cols) split_slots<1>(op, first);
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(CutGains);
ASKANCE_OPERATION(TableLeaves);
ASKANCE_DISPATCH(SplitSlots)
template struct SplitSlots<uint8_t>;
}  // namespace askance
#endif
