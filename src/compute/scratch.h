#pragma once

#include "compute/matrix.h"

namespace askance {

// Each thread has a stack of working memory. It grows during the first step and is then reused, so
// a step allocates nothing. What is taken after a scope opens is given back when it closes.
class ScratchScope {
 public:
  ScratchScope();
  ~ScratchScope();
  ScratchScope(const ScratchScope&) = delete;
  ScratchScope& operator=(const ScratchScope&) = delete;

 private:
  size_t block_;
  Index used_;
};

void* scratch_bytes(Index bytes);

// Returns this thread's unused large blocks to the system.
void trim_scratch();

// The entries are not initialised.
template <class T>
View<T> scratch(Index rows, Index cols) {
  const Index stride = padded_stride<T>(cols);
  void* memory = scratch_bytes(rows * stride * static_cast<Index>(sizeof(T)));
  return {static_cast<T*>(memory), rows, cols, stride};
}

template <class T>
View<std::remove_const_t<T>> scratch_like(View<T> model) {
  return scratch<std::remove_const_t<T>>(model.rows, model.cols);
}

template <class T>
View<T> scratch_filled(Index rows, Index cols, T value) {
  const View<T> out = scratch<T>(rows, cols);
  fill(out, value);
  return out;
}

template <class T>
View<T> scratch_zeros(Index rows, Index cols) {
  return scratch_filled<T>(rows, cols, 0);
}

template <class T>
View<std::remove_const_t<T>> scratch_copy(View<T> source) {
  const auto out = scratch_like(source);
  copy(out, source);
  return out;
}

// For a few small records, such as the views that a forward pass keeps.
template <class Record>
std::span<Record> scratch_records(size_t count) {
  static_assert(std::is_trivially_destructible_v<Record>);
  auto* records = static_cast<Record*>(scratch_bytes(static_cast<Index>(count * sizeof(Record))));
  std::uninitialized_value_construct_n(records, count);
  return {records, count};
}

}  // namespace askance
