#pragma once

#include <span>
#include <vector>

namespace askance {

namespace detail {

template <size_t kAbreast, class T, class Take>
void count_below(std::span<const T> sorted, const T* values, size_t first, const Take& take) {
  const T* at[kAbreast];
  for (const T*& place : at) place = sorted.data();
  for (size_t left = sorted.size(); left > 1; left -= left / 2) {
#pragma GCC unroll 8
    for (size_t k = 0; k < kAbreast; ++k)
      at[k] = at[k][left / 2] < values[first + k] ? at[k] + left / 2 : at[k];
  }
  for (size_t k = 0; k < kAbreast; ++k)
    take(first + k,
         static_cast<size_t>(at[k] - sorted.data()) + (*at[k] < values[first + k] ? 1 : 0));
}

}  // namespace detail

// Calls take(i, n) for each value, where n entries of `sorted` are less than it. `sorted` is not
// empty. The binary searches have no branches and run side by side, so none waits for a load.
template <class T, class Take>
void count_below(const std::vector<T>& sorted, std::span<const T> values, const Take& take) {
  constexpr size_t kAbreast = 8;
  size_t i = 0;
  for (; i + kAbreast <= values.size(); i += kAbreast)
    detail::count_below<kAbreast, T>(sorted, values.data(), i, take);
  for (; i < values.size(); ++i) detail::count_below<1, T>(sorted, values.data(), i, take);
}

}  // namespace askance
