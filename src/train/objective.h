#pragma once

#include <span>

#include "compute/random.h"
#include "compute/thread_pool.h"
#include "train/parameters.h"

namespace askance {

// The part of a minibatch that one thread takes at a time.
struct Tile {
  std::span<const Index> rows;  // of the training table
  Index position;               // of its first row in the batch
  Index batch;
  Random random;               // of the step
  ThreadPool* pool = nullptr;  // whose idle threads may help with a large product

  Index size() const { return std::ssize(rows); }
};

// A function of the parameters to maximise, with its gradient. A step is
//   prepare     once: M x M algebra in double,
//   accumulate  for each tile: its rows, forward and backward,
//   finish      once: the adjoint of prepare.
template <class T>
class Objective {
 public:
  virtual ~Objective() = default;

  virtual Parameters<T>& parameters() = 0;
  virtual Index rows() const = 0;
  virtual Index tile_rows() const = 0;

  // False if a factorisation failed.
  [[nodiscard]] virtual bool prepare(ThreadPool& pool) = 0;
  // Both return their terms of the objective. Tiles run at the same time, on separate gradients.
  virtual double accumulate(const Tile& tile, const Tensors<T>& gradient) const = 0;
  virtual double finish(ThreadPool& pool, const Tensors<T>& gradient) = 0;

  // Moves what the optimiser does not. `rate_scale` scales the rate, and falls after each rollback.
  virtual void update(Index /*step*/, double /*rate_scale*/, const Tensors<T>& /*gradient*/) {}
};

}  // namespace askance
