#include "window.h"

#include <bit>

#include "compute/random.h"
#include "compute/require.h"

namespace askance {
namespace {

constexpr Index kLeft = 3;
constexpr Index kRight = 16;
constexpr double kRoundings = 200;

Random entries;

// Each frame has its own payload, so that a copy from another frame shows too.
template <class T>
T new_canary() {
  const auto payload = static_cast<uint32_t>(1 + entries.below(1 << 20));
  if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(0x7f800000 | payload);
  } else {
    return std::bit_cast<T>(uint64_t{0x7ff} << 52 | payload);
  }
}

}  // namespace

template <class T>
Window<T>::Window(Index rows, Index cols, double low, double high)
    : Window(rows, cols, [=](Index, Index) { return low + (high - low) * entries.uniform(); }) {}

template <class T>
Window<T>::Window(Index rows, Index cols, const Formula& entry)
    : frame_(rows + 2, kLeft + cols + kRight), canary_(new_canary<T>()) {
  fill<T>(frame_, canary_);
  static_cast<View<T>&>(*this) = frame_.row_range(1, rows).col_range(kLeft, cols);
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < cols; ++c) start_.push_back((*this)[r][c] = static_cast<T>(entry(r, c)));
  }
}

template <class T>
Window<T>::~Window() {
  fill<T>(*this, canary_);
  Index written = 0;
  for (Index r = 0; r < frame_.rows; ++r) {
    for (const T& entry : frame_.span(r)) written += std::memcmp(&entry, &canary_, sizeof(T)) != 0;
  }
  EXPECT_EQ(written, 0) << "entries outside a window were written";
}

template <class T>
double Window<T>::slope(Index r, Index c, const std::function<double()>& function) const {
  constexpr double kStep = 1e-6;
  double& entry = start_[r * this->cols + c];
  const double kept = entry;
  entry = kept + kStep;
  const double above = function();
  entry = kept - kStep;
  const double below = function();
  entry = kept;
  return (above - below) / (2 * kStep);
}

template <class T>
void Window<T>::expect(const Formula& twin, double tolerance) const {
  tolerance = std::max(tolerance, kRoundings * std::numeric_limits<T>::epsilon());
  Index compared = 0;
  for (Index r = 0; r < this->rows; ++r) {
    for (Index c = 0; c < this->cols; ++c) {
      const double wanted = twin(r, c);
      if (std::isnan(wanted)) continue;
      ++compared;
      ASSERT_NEAR((*this)[r][c], wanted, tolerance * (1 + std::abs(wanted)))
          << "at " << r << ", " << c << " of " << this->rows << " x " << this->cols;
    }
  }
  EXPECT_GT(compared, 0);
}

template class Window<float>;
template class Window<double>;

double sum_over(Index count, const std::function<double(Index)>& term) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += term(i);
  return sum;
}

void on_each_instruction_set(const std::function<void()>& check) {
  for (const std::string& name : instruction_sets()) {
    SCOPED_TRACE(name);
    use_instruction_set(name);
    entries = Random();
    check();
  }
  use_instruction_set(instruction_sets().front());
}

void at_awkward_sizes(OperationCase in_float, OperationCase in_double) {
  static constexpr std::pair<Index, Index> kSizes[] = {{1, 1},  {2, 3},  {5, 8},  {3, 15},
                                                       {4, 16}, {7, 17}, {2, 67}, {11, 5}};
  on_each_instruction_set([&] {
    for (const auto& [rows, cols] : kSizes) {
      for (const OperationCase check : {in_float, in_double}) {
        if (testing::Test::HasFailure()) return;
        SCOPED_TRACE(sentence(check == in_float ? "float, " : "double, ", rows, " x ", cols));
        check(rows, cols);
      }
    }
  });
}

}  // namespace askance
