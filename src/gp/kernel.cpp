#include "gp/kernel.h"

#include "compute/arithmetic.h"
#include "compute/product.h"

namespace askance {
namespace {

constexpr Index kBand = 24;

}  // namespace

template <class T>
Kernel<T>::Kernel(Parameters<T>& parameters, const std::string& name, const KernelShape& shape)
    : p_(parameters),
      family_(shape.family),
      points_(parameters.add(name + "points", shape.points, shape.features, shape.point_learning)),
      log_lengths_(parameters.add(name + "log_lengths", 1, shape.ard ? shape.features : 1,
                                  shape.length_learning)),
      inverse_lengths_(parameters.add_prepared(1, shape.features)),
      scaled_(parameters.add_prepared(shape.points, shape.features)),
      norms_(parameters.add_prepared(1, shape.points)),
      wide_(parameters.add_wide_prepared(shape.points, shape.features)),
      wide_turned_(parameters.add_wide_prepared(shape.features, shape.points)),
      gram_(parameters.add_wide_prepared(shape.points, shape.points)),
      gram_slopes_(family_ == KernelFamily::kRbf
                       ? gram_
                       : parameters.add_wide_prepared(shape.points, shape.points)) {}

// The Gram matrix comes from the same rounded Z / l that the rows see.
template <class T>
void Kernel<T>::prepare(ThreadPool& pool) {
  const ScratchScope scope;
  const View<T> inverse = p_[inverse_lengths_];
  Combine<T>{inverse.left(log_lengths_.cols), log_lengths(), -1}.run();
  if (log_lengths_.cols == 1) fill(inverse, inverse[0][0]);
  Apply<T>{inverse, inverse, Function::kExp}.run();

  const View<double> wide = p_.wide(wide_);
  const View<double> turned = p_.wide(wide_turned_);
  const View<double> norms = scratch<double>(1, size());
  pool.for_ranges(size(), 32, [&](Index first, Index count) {
    const View<T> scaled = scaled_points().row_range(first, count);
    Hadamard<T>{scaled, points().row_range(first, count), inverse.repeated(count)}.run();
    copy(p_[norms_].col_range(first, count), squared_norms<T>(scaled));
    Widen<T>{wide.row_range(first, count), scaled}.run();
    copy(norms.col_range(first, count), squared_norms<double>(wide.row_range(first, count)));
    transpose(turned.col_range(first, count), wide.row_range(first, count));
  });
  const Covariance<double> all = gram_covariance();
  const Index bands = ceil_div(size(), kBand);
  pool.for_each(bands, [&](Index i) {
    const Index first = (bands - 1 - i) * kBand;  // the longest first
    const Index end = std::min(size(), first + kBand);
    const Covariance<double> band = all.row_range(first, end - first);
    const View<double> z = wide.row_range(first, end - first);
    covariance<double>(family_, {band.values.left(end), band.slopes.left(end)}, z, norms[0] + first,
                       turned.left(end), norms[0]);
    for (Index m = first; m < end; ++m) all.values[m][m] = 1;
    transpose(all.values.top(first).col_range(first, z.rows), band.values.left(first));
    if (all.slopes.data != all.values.data)
      transpose(all.slopes.top(first).col_range(first, z.rows), band.slopes.left(first));
  });
}

template <class T>
View<T> Kernel<T>::scale(In<T> x) const {
  const View<T> scaled = scratch_like(x);
  AffineRows<T>{scaled, x, p_[inverse_lengths_][0]}.run();
  return scaled;
}

template <class T>
typename Kernel<T>::Trace Kernel<T>::forward(In<T> x) const {
  const Trace trace{scale(x), scratch_covariance<T>(family_, size(), x.cols)};
  covariance<T>(family_, trace.k, scaled_points(), p_[norms_][0], trace.scaled);
  return trace;
}

template <class T>
void Kernel<T>::subtract_from_lengths(In<T> by_feature, const Tensors<T>& gradient) const {
  if (log_lengths_.cols == 1) {
    AddRowDots<T>{gradient[log_lengths_][0], by_feature, {}, -1}.run();
  } else {
    add(gradient[log_lengths_], by_feature, -1);
  }
}

template <class T>
View<T> Kernel<T>::backward(const Trace& trace, View<T> d_values, const Tensors<T>& gradient,
                            View<T> d_scaled) const {
  if (!d_scaled) d_scaled = scratch_zeros<T>(features(), d_values.cols);
  covariance_adjoint<T>(family_, trace.k, d_values, scaled_points(), trace.scaled,
                        gradient[points_], d_scaled);
  const View<T> stretch = scratch_zeros<T>(1, features());
  AddRowDots<T>{stretch[0], d_scaled, trace.scaled}.run();
  subtract_from_lengths(stretch, gradient);
  AffineRows<T>{d_scaled, d_scaled, p_[inverse_lengths_][0]}.run();
  return d_scaled;
}

// The rows' part of the lengthscales' gradient is sum_c d_x x. With E as in covariance_adjoint, it
// is
//   sum_m z (E x') - x^2 colsum(E),
// which saves the product z' E.
template <class T>
void Kernel<T>::backward_to_parameters(const Trace& trace, View<T> d_values,
                                       const Tensors<T>& gradient) const {
  if (family_ == KernelFamily::kAdditive) {
    backward(trace, d_values, gradient);
    return;
  }
  const View<T> e = d_values;
  const View<T> x = scratch<T>(e.cols, features());
  const View<T> pull = scratch<T>(size(), features());
  const View<T> sums = scratch_zeros<T>(2, std::max(e.rows, e.cols));
  const View<T> stretch = scratch<T>(1, features());
  Hadamard<T>{e, e, trace.k.slopes}.run();
  AddRowDots<T>{sums[0], e, {}, -1}.run();
  ColumnDots<T>{sums[1], e}.run();
  transpose(x, trace.scaled);
  multiply(pull, e, x);
  ColumnDots<T>{stretch[0], pull, scaled_points()}.run();
  Hadamard<T>{x, x, x}.run();
  add_product(stretch, sums.row(1).left(e.cols), x, -1);
  subtract_from_lengths(stretch, gradient);
  AffineRows<T>{pull, scaled_points(), sums[0], nullptr, true}.run();
  add(gradient[points_], pull);
}

// A point is both arguments of the Gram matrix, and by symmetry their adjoints are equal.
template <class T>
template <class AddBand>
void Kernel<T>::finish_bands(ThreadPool& pool, const Tensors<T>& gradient,
                             const AddBand& add_band) const {
  const ScratchScope scope;
  constexpr Index kRows = 32;
  const View<T> stretches = scratch<T>(ceil_div(size(), kRows), features());
  pool.for_ranges(size(), kRows, [&](Index first, Index count) {
    const View<T> d_points = gradient[points_].row_range(first, count);
    add_band(d_points, first);
    ColumnDots<T>{stretches[first / kRows], d_points, scaled_points().row_range(first, count)}
        .run();
    Hadamard<T>{d_points, d_points, p_[inverse_lengths_].repeated(count)}.run();
  });
  for (Index band = 0; band < stretches.rows; ++band) {
    subtract_from_lengths(stretches.row(band), gradient);
  }
}

template <class T>
void Kernel<T>::finish(ThreadPool& pool, View<double> d_gram, const Tensors<T>& gradient) const {
  const View<double> wide = p_.wide(wide_);
  finish_bands(pool, gradient, [&](View<T> d_points, Index first) {
    const Index count = d_points.rows;
    const View<double> d_wide = scratch_zeros<double>(count, features());
    covariance_adjoint<double>(family_, gram_covariance().row_range(first, count),
                               d_gram.row_range(first, count), wide.row_range(first, count),
                               p_.wide(wide_turned_), d_wide, {}, wide);
    add(d_points, narrowed<T>(d_wide), 2);
  });
}

template <class T>
void Kernel<T>::finish_narrow(ThreadPool& pool, View<T> d_gram, const Tensors<T>& gradient) const {
  if (family_ == KernelFamily::kAdditive) return finish(pool, widened<T>(d_gram), gradient);
  finish_bands(pool, gradient, [&](View<T> d_points, Index first) {
    const Index count = d_points.rows;
    const View<T> d_band = d_gram.row_range(first, count);
    rescale(d_band, 2);
    covariance_adjoint<T>(
        family_, {{}, narrowed<T>(gram_covariance().slopes.row_range(first, count))}, d_band,
        scaled_points().row_range(first, count), {}, d_points, {}, scaled_points());
  });
}

template class Kernel<float>;
template class Kernel<double>;

}  // namespace askance
