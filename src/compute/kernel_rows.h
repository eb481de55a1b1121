#pragma once

#include "compute/matrix.h"

// Kernels of unit variance, between points z (M, d) and a tile x (d, n), both already divided by
// their lengthscales.
namespace askance {

enum class KernelFamily { kRbf, kMatern12, kMatern32, kMatern52, kAdditive };

// Turns the products z.x in `values` into k(r), where r^2 = |z|^2 + |x|^2 - 2 z.x.
// `slopes`, if given, receives -2 dk/d(r^2), which for the RBF kernel is k itself.
template <class T>
struct RadialProfile {
  View<T> values;
  View<T> slopes;
  const T* z_norms;  // |z|^2
  const T* x_norms;  // |x|^2
  KernelFamily family;
  void run() const;
};

// The mean over columns of one-dimensional RBF kernels.
template <class T>
struct AdditiveKernel {
  View<T> values;
  In<T> z;
  In<T> x;
  void run() const;
};

// Adds to d_z and d_x.
template <class T>
struct AdditiveKernelAdjoint {
  View<T> d_z;
  View<T> d_x;
  In<T> d_values;
  In<T> z;
  In<T> x;
  void run() const;
};

// out[b][c] = clamp((x[c] - edges[b]) / (edges[b + 1] - edges[b]), 0, 1) - centres[b]: how far each
// value is through each bin.
template <class T>
struct BinShares {
  View<T> out;
  const T* x;
  const T* edges;
  const T* centres;
  void run() const;
};

}  // namespace askance
