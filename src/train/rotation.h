#pragma once

#include "compute/matrix.h"

namespace askance {

// The bases of SOAP (Vyas et al., 2024) for one weight matrix: running estimates of the
// eigenvectors of G G' and G' G. A side that is too wide to be worth it keeps its own axes.
template <class T>
class Rotation {
 public:
  Rotation(Index rows, Index cols);

  // Takes in a gradient and, now and then, refines the bases. Adam's moments live in the rotated
  // coordinates, and are carried over.
  void observe(In<T> gradient, Index step, View<T> first, View<T> second);

  // In scratch memory.
  View<T> rotate(In<T> matrix) const;
  // out = keep out + the matrix in its own axes again
  void add_unrotated(View<T> out, In<T> matrix, T keep) const;

 private:
  struct Side {
    explicit Side(Index size);
    // One step of orthogonal iteration. Returns the old position of each new vector.
    std::span<Index> refine();

    Matrix<T> scatter;
    Matrix<T> basis;   // one vector a row
    Matrix<T> turned;  // its transpose
  };

  Side left_;
  Side right_;
};

}  // namespace askance
