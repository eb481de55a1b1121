#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "askance/runtime.h"

namespace askance {

inline constexpr Index kCacheLine = 64;

constexpr Index ceil_div(Index count, Index unit) { return (count + unit - 1) / unit; }

// An odd number of cache lines, so that a column does not fall into a few sets of the cache.
template <class T>
constexpr Index padded_stride(Index cols) {
  constexpr Index kPerLine = kCacheLine / static_cast<Index>(sizeof(T));
  return (ceil_div(cols, kPerLine) | 1) * kPerLine;
}

// A row-major window on memory that it does not own. A tile of a table is (features, table rows),
// so that vector lanes are table rows.
//
// Operations write exactly the window, but may read up to one vector past the end of a row.
// `Matrix` and `scratch` leave that slack; other memory must be copied in.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  T* operator[](Index r) const { return data + r * stride; }
  explicit operator bool() const { return data != nullptr; }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator View<const T>() const { return {data, rows, cols, stride}; }

  View row(Index r) const { return row_range(r, 1); }
  View row_range(Index first, Index count) const { return {(*this)[first], count, cols, stride}; }
  View col_range(Index first, Index count) const { return {data + first, rows, count, stride}; }
  View top(Index count) const { return row_range(0, count); }
  View left(Index count) const { return col_range(0, count); }
  // The first row, `count` times over.
  View repeated(Index count) const { return {data, count, cols, 0}; }
  // One column. Only for reading and writing single entries.
  View diagonal() const { return {data, rows, 1, stride + 1}; }
  std::span<T> span(Index r = 0) const { return {(*this)[r], static_cast<size_t>(cols)}; }
};

// A read-only argument. Its scalar is never deduced, so that a writable view converts to it.
template <class T>
using In = std::type_identity_t<View<const T>>;

template <class T>
void fill(View<T> out, std::type_identity_t<T> value) {
  for (Index r = 0; r < out.rows; ++r) std::fill_n(out[r], out.cols, value);
}

template <class T>
void copy(View<T> out, In<T> in) {
  for (Index r = 0; r < out.rows; ++r) std::copy_n(in[r], out.cols, out[r]);
}

struct AlignedDelete {
  void operator()(void* memory) const { ::operator delete (memory, std::align_val_t{kCacheLine}); }
};
using AlignedMemory = std::unique_ptr<void, AlignedDelete>;

inline AlignedMemory allocate_with_slack(Index bytes) {
  const auto size = static_cast<size_t>(bytes + kCacheLine);
  return AlignedMemory(::operator new (size, std::align_val_t{kCacheLine}));
}

// Owns its entries, which start at zero.
template <class T>
class Matrix : public View<T> {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols) : Matrix(rows, cols, padded_stride<T>(cols)) {}
  explicit Matrix(In<T> source) : Matrix(source.rows, source.cols) { copy(view(), source); }
  Matrix(const Matrix& other) : View<T>() { *this = other; }
  Matrix(Matrix&& other) noexcept { *this = std::move(other); }
  ~Matrix() = default;

  // Without padding, for tall tables.
  static Matrix packed(Index rows, Index cols) { return Matrix(rows, cols, cols); }

  // Reuses the memory when the shapes agree.
  Matrix& operator=(const Matrix& other) {
    if (this == &other) return *this;
    if (!other) return *this = Matrix();
    if (!memory_ || this->rows != other.rows || this->cols != other.cols) {
      *this = Matrix(other.rows, other.cols, other.stride);
    }
    copy(view(), other);
    return *this;
  }
  Matrix& operator=(Matrix&& other) noexcept {
    std::swap<View<T>>(*this, other);
    memory_.swap(other.memory_);
    return *this;
  }

  View<T> view() const { return *this; }

 private:
  Matrix(Index rows, Index cols, Index stride) {
    const Index bytes = rows * stride * static_cast<Index>(sizeof(T));
    memory_ = allocate_with_slack(bytes);
    std::memset(memory_.get(), 0, static_cast<size_t>(bytes + kCacheLine));
    static_cast<View<T>&>(*this) = {static_cast<T*>(memory_.get()), rows, cols, stride};
  }

  AlignedMemory memory_;
};

}  // namespace askance
