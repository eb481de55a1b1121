#pragma once

namespace askance {

// Multiply-adds on registers alone. Writes how many operations that was.
template <class T>
struct Spin {
  double* operations;
  T* sink;
  void run() const;
};

}  // namespace askance
