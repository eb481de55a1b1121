#include "compute/product.h"

#include "compute/dispatch.h"
#include "compute/scratch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/product.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

// A block of accumulators is 6 rows by 2 vectors with 16 registers, and by 4 with 32.
constexpr int kBlockRows = 6;
constexpr int kBlockVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;
// A panel of b, kDepth rows deep, stays in L1 while a band of a streams past it from L2.
constexpr Index kDepth = 256;
constexpr Index kBandRows = 24 * Index{kBlockRows};

template <class T>
struct Panel {
  const T* a;
  Index a_row_step;
  Index a_depth_step;
  In<T> b;
  View<T> out;
  T scale;
  bool accumulate;
  Shape a_shape;
};

// Nothing is packed: rows of b are contiguous already, and entries of a are broadcast.
template <int kRows, int kVectors, class T>
HWY_INLINE void multiply_block(const Panel<T>& p, Index row, Index col, Index from, Index to) {
  Vec<T> sums[kRows][kVectors];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[r][v] = splat<T>(0);
  }
  // A gradient is larger than L2, and its lines have the whole loop in which to arrive.
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) __builtin_prefetch(p.out[row + r] + col, 1);
  const Index row_step = p.a_row_step;
  const Index depth_step = p.a_depth_step;
  const Index b_step = p.b.stride;
  const T* a = p.a + row * row_step + from * depth_step;
  const T* b = p.b[from] + col;
#pragma GCC unroll 2
  for (Index k = from; k < to; ++k, a += depth_step, b += b_step) {
    Vec<T> loaded[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) loaded[v] = hn::LoadU(Tag<T>(), b + v * kLanes<T>);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Vec<T> entry = splat<T>(a[r * row_step]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(entry, loaded[v], sums[r][v]);
    }
  }
  const Vec<T> scale = splat<T>(p.scale);
  const View<T> out = p.out;
  const bool accumulate = p.accumulate;
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) {
    // Only the last vector can be partial.
    const Index first = col + v * kLanes<T>;
    const Sweep<T> at(v + 1 < kVectors ? first + kLanes<T> : out.cols, first);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      T* target = out[row + r];
      at.store(target, hn::MulAdd(scale, sums[r][v], accumulate ? at.load(target) : splat<T>(0)));
    }
  }
}

template <int kVectors, class T>
HWY_NOINLINE void multiply_panel(const Panel<T>& p, Index row, Index end, Index col, Index from,
                                 Index to) {
  while (row < end) {
    // Two blocks of 4 hide the latency of the arithmetic; 6 and 2 would not.
    const Index left = end - row;
    const Index rows = left == 8 || left == 7 ? 4 : std::min<Index>(left, kBlockRows);
    const Index start = p.a_shape == Shape::kUpper ? std::max(from, row) : from;
    const Index stop = p.a_shape == Shape::kLower ? std::min(to, row + rows) : to;
    if (start < stop || !p.accumulate) {
      switch (rows) {
        case 6: multiply_block<6, kVectors>(p, row, col, start, stop); break;
        case 5: multiply_block<5, kVectors>(p, row, col, start, stop); break;
        case 4: multiply_block<4, kVectors>(p, row, col, start, stop); break;
        case 3: multiply_block<3, kVectors>(p, row, col, start, stop); break;
        case 2: multiply_block<2, kVectors>(p, row, col, start, stop); break;
        default: multiply_block<1, kVectors>(p, row, col, start, stop);
      }
    }
    row += rows;
  }
}

template <int kVectors, class T>
HWY_INLINE void multiply_panel_of(Index vectors, const Panel<T>& p, Index row, Index end, Index col,
                                  Index from, Index to) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors)
      return multiply_panel_of<kVectors - 1>(vectors, p, row, end, col, from, to);
  }
  multiply_panel<kVectors>(p, row, end, col, from, to);
}

// Transposes a square of 128-bit vectors, which every instruction set shuffles cheaply.
template <class T>
HWY_INLINE void transpose_square(T* out, [[maybe_unused]] Index out_stride, const T* in,
                                 [[maybe_unused]] Index in_stride) {
  const hn::CappedTag<T, 16 / sizeof(T)> tag;
  constexpr size_t kSide = hn::MaxLanes(tag);
  if constexpr (kSide == 1) {
    *out = *in;
  } else {
#if HWY_TARGET != HWY_SCALAR
    using Short = hn::Vec<decltype(tag)>;
    Short rows[kSide];
    for (size_t i = 0; i < kSide; ++i) rows[i] = hn::LoadU(tag, in + i * in_stride);
    for (size_t width = 1; width < kSide; width *= 2) {
      Short next[kSide];
      for (size_t i = 0; i < kSide / 2; ++i) {
        next[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kSide / 2]);
        next[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kSide / 2]);
      }
      for (size_t i = 0; i < kSide; ++i) rows[i] = next[i];
    }
    for (size_t i = 0; i < kSide; ++i) hn::StoreU(rows[i], tag, out + i * out_stride);
#endif
  }
}

template <class T>
void execute(const Transpose<T>& op) {
  const auto [out, in] = op;
  constexpr Index kSide = std::min<Index>(kLanes<T>, 16 / sizeof(T));
  constexpr Index kStrip = 64;
  const Index rows = in.rows / kSide * kSide;
  const Index cols = in.cols / kSide * kSide;
  for (Index strip = 0; strip < cols; strip += kStrip) {
    const Index end = std::min(cols, strip + kStrip);
    for (Index r = 0; r < rows; r += kSide) {
      for (Index c = strip; c < end; c += kSide) {
        transpose_square(out[c] + r, out.stride, in[r] + c, in.stride);
      }
    }
  }
  for (Index r = cols == in.cols ? rows : 0; r < in.rows; ++r) {
    for (Index c = r < rows ? cols : 0; c < in.cols; ++c) out[c][r] = in[r][c];
  }
}

template <class T>
void execute(const MirrorLower<T>& op) {
  constexpr Index kStrip = 8;
  const View<T> m = op.matrix;
  for (Index first = 0; first < m.rows; first += kStrip) {
    const Index count = std::min(kStrip, m.rows - first);
    execute(
        Transpose<T>{m.top(first).col_range(first, count), m.row_range(first, count).left(first)});
    for (Index r = first; r < first + count; ++r) {
      for (Index c = first; c < r; ++c) m[c][r] = m[r][c];
    }
  }
}

template <class T>
void execute(const Multiply<T>& op) {
  const ScratchScope scope;
  In<T> b = op.b.stored;
  if (op.b.transposed) {
    const View<T> turned = scratch<T>(b.cols, b.rows);
    execute(Transpose<T>{turned, b});
    b = turned;
  }
  const In<T> a = op.a.stored;
  Panel<T> p{a.data,
             op.a.transposed ? 1 : a.stride,
             op.a.transposed ? a.stride : 1,
             b,
             op.out,
             op.scale,
             op.accumulate,
             op.a.shape};
  constexpr Index kWidth = kBlockVectors * kLanes<T>;
  for (Index depth = 0; depth == 0 || depth < b.rows; depth += kDepth) {
    for (Index band = 0; band < op.out.rows; band += kBandRows) {
      const Index end = std::min(op.out.rows, band + kBandRows);
      for (Index col = 0; col < op.out.cols; col += kWidth) {
        const Index from = op.b.shape == Shape::kLower ? std::max(depth, col) : depth;
        Index to = std::min(b.rows, depth + kDepth);
        if (op.b.shape == Shape::kUpper) to = std::min(to, col + kWidth);
        const Index vectors = ceil_div(op.out.cols - col, kLanes<T>);
        Index row = op.lower_only ? std::max(band, col) : band;
        // The first rows of a wide panel end half way across it, at the diagonal.
        if (op.lower_only && kBlockVectors > 2 && vectors > 2 && row < col + 2 * kLanes<T>) {
          const Index narrow_end = std::min(end, col + 2 * kLanes<T>);
          multiply_panel<2>(p, row, narrow_end, col, from, to);
          row = std::max(row, narrow_end);
        }
        multiply_panel_of<kBlockVectors>(vectors, p, row, end, col, from, to);
      }
    }
    p.accumulate = true;
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(Multiply);
ASKANCE_OPERATION(Transpose);
ASKANCE_OPERATION(MirrorLower);
}  // namespace askance
#endif
