#pragma once

#include <string>
#include <vector>

#include "compute/matrix.h"

namespace askance {

class Node;

// Where a matrix lies in a flat buffer.
struct Slot {
  bool learned = false;
  Index offset = 0;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;
};

// How the optimiser treats a parameter. Positive ones are stored as logarithms.
struct Learning {
  double gain = 1;        // multiplies the rate; zero holds the parameter still
  double decay = 0;       // decoupled, so a parameter stays within about 1 / decay of its anchor
  bool anchored = false;  // the anchor is the starting value, not zero
  bool rotated = false;   // Adam runs in the eigenbasis of the gradients (SOAP)
};

// Two flat buffers. The first has the layout of the learned parameters. Beside their values the
// second holds what `prepare` derives from them; beside their gradient, the sums that `finish`
// needs.
template <class T>
struct Tensors {
  View<T> learned;
  View<T> other;

  View<T> operator[](const Slot& slot) const {
    return {(slot.learned ? learned : other).data + slot.offset, slot.rows, slot.cols, slot.stride};
  }
};

// The registry of a model's parameters. Blocks register when they are built; nothing is allocated
// until `allocate` or `serialize` has checked the sizes.
template <class T>
class Parameters {
 public:
  struct Entry {
    std::string name;
    Slot slot;
    Learning learning;
  };

  Parameters() = default;
  Parameters(const Parameters&) = delete;  // blocks refer to it
  Parameters& operator=(const Parameters&) = delete;
  ~Parameters() = default;

  Slot add(std::string name, Index rows, Index cols, Learning learning = {});
  Slot add_prepared(Index rows, Index cols) { return place(false, prepared_size_, rows, cols); }
  Slot add_sum(Index rows, Index cols) { return place(false, sums_size_, rows, cols); }
  Slot add_wide_prepared(Index rows, Index cols);
  // Learned in double by the model itself, such as by natural gradients.
  Slot add_wide(std::string name, Index rows, Index cols);

  void allocate();

  View<T> operator[](const Slot& slot) const { return Tensors<T>{learned_, prepared_}[slot]; }
  View<double> wide(const Slot& slot) const {
    return Tensors<double>{wide_learned_, wide_prepared_}[slot];
  }

  const std::vector<Entry>& entries() const { return entries_; }
  View<T> learned() const { return learned_; }
  View<double> wide_learned() const { return wide_learned_; }
  Index sums_size() const { return sums_size_; }

  void serialize(const Node& node);

 private:
  template <class Scalar = T>
  static Slot place(bool learned, Index& size, Index rows, Index cols) {
    const Slot slot{learned, size, rows, cols, padded_stride<Scalar>(cols)};
    size += rows * slot.stride;
    return slot;
  }

  std::vector<Entry> entries_;
  std::vector<Entry> wide_entries_;
  Index learned_size_ = 0;
  Index prepared_size_ = 0;
  Index sums_size_ = 0;
  Index wide_learned_size_ = 0;
  Index wide_prepared_size_ = 0;
  Matrix<T> learned_;
  Matrix<T> prepared_;
  Matrix<double> wide_learned_;
  Matrix<double> wide_prepared_;
};

}  // namespace askance
