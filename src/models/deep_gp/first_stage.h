#pragma once

#include "models/deep_gp/stack.h"

namespace askance {

// The trained stack without latent variables. The recognition network reads its residual, which
// tells at once where a row lies within the noise. So q(w) and the bound need it, and prediction
// does not.
template <class T>
class FirstStage {
 public:
  FirstStage() = default;
  // Scales the residuals to unit variance on these rows of (x, y, spare).
  FirstStage(std::shared_ptr<DeepGpStack<T>> plain, const RowStore<T>& rows, ThreadPool& pool);

  explicit operator bool() const { return plain_ != nullptr; }

  // Fills the last row of a tile (x, y, residual).
  void add_residuals(View<T> tile) const;
  void add_residuals(const RowStore<T>& rows, ThreadPool& pool) const;

  void serialize(const Node& node, const DeepGpStack<T>& whole, ThreadPool& pool);

 private:
  void write_residuals(const RowStore<T>& rows, double gain, double limit, ThreadPool& pool) const;
  void write_residuals(View<T> tile, double gain, double limit) const;

  std::shared_ptr<DeepGpStack<T>> plain_;
  double gain_ = 1;
  double limit_ = 4;  // in deviations; w has a normal prior, which an outlier would leave
};

}  // namespace askance
