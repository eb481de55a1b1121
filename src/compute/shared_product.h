#pragma once

#include "compute/product.h"
#include "compute/scratch.h"
#include "compute/thread_pool.h"

namespace askance {

// Runs a product of full matrices in bands of rows, which idle threads can take. The bits are those
// of `run`. Without a pool, or if it is too small to be worth sharing, it is `run`.
template <class T>
void share_product(Multiply<T> whole, ThreadPool* pool) {
  constexpr Index kBandProducts = Index{1} << 21;
  constexpr Index kRowsAStep = 48;  // whole blocks of the kernel, and whole cache lines
  const Index a_row = std::max<Index>(whole.b.stored.rows * whole.b.stored.cols, 1);
  const Index band = ceil_div(ceil_div(kBandProducts, a_row), kRowsAStep) * kRowsAStep;
  if (pool == nullptr || whole.out.rows <= band) return whole.run();
  const ScratchScope scope;
  if (whole.b.transposed) {
    const View<T> turned = scratch<T>(whole.b.stored.cols, whole.b.stored.rows);
    transpose(turned, whole.b.stored);
    whole.b = turned;
  }
  pool->for_ranges(whole.out.rows, band, [&](Index first, Index count) {
    Multiply<T> part = whole;
    const In<T> a = whole.a.stored;
    part.out = whole.out.row_range(first, count);
    part.a.stored = whole.a.transposed ? a.col_range(first, count) : a.row_range(first, count);
    part.run();
  });
}

}  // namespace askance
