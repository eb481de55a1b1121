#include "models/deep_gp/first_stage.h"

#include "table/feature_map.h"
#include "train/trainer.h"

namespace askance {

template <class T>
FirstStage<T>::FirstStage(std::shared_ptr<DeepGpStack<T>> plain, const RowStore<T>& rows,
                          ThreadPool& pool)
    : plain_(std::move(plain)) {
  write_residuals(rows, 1, INFINITY, pool);
  double squares = 1e-20;
  for (Index i = 0; i < rows.rows(); ++i)
    squares += std::pow(rows.values()[i][rows.width() - 1], 2);
  gain_ = std::sqrt(static_cast<double>(rows.rows()) / squares);
}

template <class T>
void FirstStage<T>::write_residuals(View<T> tile, double gain, double limit) const {
  const ScratchScope scope;
  const Index y = tile.rows - 2;
  const View<T> noise = scratch_zeros<T>(plain_->noise_rows(), tile.cols);
  const View<T> mean = plain_->propagate(tile.top(y), noise).mean;
  for (Index i = 0; i < tile.cols; ++i)
    tile[y + 1][i] = static_cast<T>(std::clamp(gain * (tile[y][i] - mean[0][i]), -limit, limit));
}

template <class T>
void FirstStage<T>::write_residuals(const RowStore<T>& rows, double gain, double limit,
                                    ThreadPool& pool) const {
  pool.for_ranges(rows.rows(), kTileRows, [&](Index first, Index count) {
    const View<T> stored = rows.values().row_range(first, count);
    const View<T> tile = scratch<T>(rows.width(), count);
    transpose(tile, stored);
    write_residuals(tile, gain, limit);
    transpose(stored, tile);
  });
}

template <class T>
void FirstStage<T>::add_residuals(View<T> tile) const {
  write_residuals(tile, gain_, limit_);
}

template <class T>
void FirstStage<T>::add_residuals(const RowStore<T>& rows, ThreadPool& pool) const {
  write_residuals(rows, gain_, limit_, pool);
}

template <class T>
void FirstStage<T>::serialize(const Node& node, const DeepGpStack<T>& whole, ThreadPool& pool) {
  node.bounded("gain", gain_, 0, 1e30);
  node.bounded("limit", limit_, 0, 1e30);
  if (node.loading())
    plain_ = std::make_shared<DeepGpStack<T>>(whole.recipe().first_stage(), whole.features());
  serialize_parameters(node.child("parameters"), *plain_, pool);
}

template class FirstStage<float>;
template class FirstStage<double>;

}  // namespace askance
