#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "compute/matrix.h"

namespace askance {

using Formula = std::function<double(Index r, Index c)>;

// What a twin can promise when it is a finite difference, or the operation a fitted curve.
inline constexpr double kRough = 1e-7;

// A matrix of random entries, off any alignment and inside a frame of signalling NaNs. Using the
// frame spoils a result, and writing to it fails the test.
template <class T>
class Window : public View<T> {
 public:
  Window(Index rows, Index cols, double low = -2, double high = 2);
  Window(Index rows, Index cols, const Formula& entry);
  Window(const Window&) = delete;
  ~Window();

  // The entry as it was before any operation ran.
  double operator()(Index r, Index c) const { return start_[r * this->cols + c]; }
  // The derivative by that starting entry.
  double slope(Index r, Index c, const std::function<double()>& function) const;
  // Entries must be within rounding of `twin`, or within `tolerance`. NaN skips an entry.
  void expect(const Formula& twin, double tolerance = 0) const;

 private:
  Matrix<T> frame_;
  T canary_;
  mutable std::vector<double> start_;
};

double sum_over(Index count, const std::function<double(Index)>& term);

using OperationCase = void (*)(Index rows, Index cols);

// Calls `check` with each instruction set in turn.
void on_each_instruction_set(const std::function<void()>& check);
// The same, at sizes on both sides of every vector width.
void at_awkward_sizes(OperationCase in_float, OperationCase in_double);

// The body sees the scalar T, `rows` and `cols`.
#define OPERATION_TEST(Name)                                                           \
  template <class T>                                                                   \
  void check##Name(Index rows, Index cols);                                            \
  TEST(Operation, Name) { at_awkward_sizes(check##Name<float>, check##Name<double>); } \
  template <class T>                                                                   \
  void check##Name([[maybe_unused]] Index rows, Index cols)

}  // namespace askance
