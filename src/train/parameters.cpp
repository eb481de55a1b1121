#include "train/parameters.h"

#include "askance/limits.h"
#include "store/archive.h"

namespace askance {

template <class T>
Slot Parameters<T>::add(std::string name, Index rows, Index cols, Learning learning) {
  entries_.push_back({std::move(name), place(true, learned_size_, rows, cols), learning});
  return entries_.back().slot;
}

template <class T>
Slot Parameters<T>::add_wide(std::string name, Index rows, Index cols) {
  wide_entries_.push_back(
      {std::move(name), place<double>(true, wide_learned_size_, rows, cols), {}});
  return wide_entries_.back().slot;
}

template <class T>
Slot Parameters<T>::add_wide_prepared(Index rows, Index cols) {
  return place<double>(false, wide_prepared_size_, rows, cols);
}

template <class T>
void Parameters<T>::allocate() {
  const Index bytes = (learned_size_ + prepared_size_) * Index{sizeof(T)} +
                      (wide_learned_size_ + wide_prepared_size_) * Index{sizeof(double)};
  require(bytes <= limits::kModelBytes, "the model would take ", bytes >> 20,
          " MiB, and the limit is ", limits::kModelBytes >> 20,
          " MiB; use fewer inducing points or narrower layers");
  learned_ = Matrix<T>(1, learned_size_);
  prepared_ = Matrix<T>(1, prepared_size_);
  wide_learned_ = Matrix<double>(1, wide_learned_size_);
  wide_prepared_ = Matrix<double>(1, wide_prepared_size_);
}

template <class T>
void Parameters<T>::serialize(const Node& node) {
  if (node.loading()) {
    for (const Entry& e : entries_) node.checked_shape<T>(e.name, e.slot.rows, e.slot.cols);
    for (const Entry& e : wide_entries_)
      node.checked_shape<double>(e.name, e.slot.rows, e.slot.cols);
    allocate();
  }
  for (const Entry& e : entries_) node.entries(e.name, (*this)[e.slot]);
  for (const Entry& e : wide_entries_) node.entries(e.name, wide(e.slot));
}

template class Parameters<float>;
template class Parameters<double>;

}  // namespace askance
