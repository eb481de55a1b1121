#include "nn/column_likelihood.h"

#include "compute/network_rows.h"
#include "compute/require.h"
#include "compute/scratch.h"

namespace askance {

template <class T>
ColumnLikelihood<T>::ColumnLikelihood(const Schema& schema, const Scaling<T>& scaling,
                                      const LikelihoodShape& shape)
    : schema_(schema), scaling_(scaling), shape_(shape) {
  for (Index u = 0; u < schema.used_count(); ++u) {
    const ColumnModel& column = schema.used_column(u);
    if (column.is_category()) {
      categorical_.push_back(u);
      outputs_ += classes(u);
    } else if (column.kind == ColumnKind::kBoolean ||
               (shape.all_bernoulli && column.kind == ColumnKind::kNumber)) {
      require(column.lowest >= 0 && column.highest <= 1,
              "the Bernoulli likelihood needs values between 0 and 1, and column '", column.name,
              "' has others");
      bernoulli_.push_back(u);
      outputs_ += 1;
    } else {
      gaussian_.push_back(u);
      log_slopes_.push_back(std::log(scaling.slope(schema.first_feature(u)) / column.scale));
      outputs_ += 2;
    }
  }
}

template <class T>
Index ColumnLikelihood<T>::classes(Index u) const {
  return std::min(std::ssize(schema_.used_column(u).levels) + 1, shape_.max_classes);
}

template <class T>
bool ColumnLikelihood<T>::observes_features() const {
  return std::ssize(gaussian_) == schema_.features() &&
         std::ranges::all_of(gaussian_, [&](Index u) { return schema_.used_column(u).gaps == 0; });
}

template <class T>
View<T> ColumnLikelihood<T>::observe(In<double> cells, In<T> features) const {
  const View<T> out = scratch<T>(cells.rows, cells.cols);
  Index r = 0;
  for (const Index u : gaussian_) {
    const T* feature = features[schema_.first_feature(u)];
    for (Index i = 0; i < cells.cols; ++i) out[r][i] = std::isnan(cells[u][i]) ? NAN : feature[i];
    ++r;
  }
  for (const Index u : bernoulli_) {
    std::ranges::transform(cells.span(u), out[r++],
                           [](double cell) { return static_cast<T>(std::clamp(cell, 0.0, 1.0)); });
  }
  for (const Index u : categorical_) {
    const auto last = static_cast<double>(classes(u) - 1);
    std::ranges::transform(cells.span(u), out[r++],
                           [&](double cell) { return static_cast<T>(std::min(cell, last)); });
  }
  return out;
}

template <class T>
void ColumnLikelihood<T>::evaluate(View<T> outputs, In<T> observations, T* log_density) const {
  const Index g = std::ssize(gaussian_);
  const Index b = std::ssize(bernoulli_);
  GaussianLikelihood<T>{log_density, outputs.top(g), outputs.row_range(g, g), observations.top(g),
                        static_cast<T>(shape_.variance_floor)}
      .run();
  BernoulliLikelihood<T>{log_density, outputs.row_range(2 * g, b), observations.row_range(g, b)}
      .run();
  Index output = 2 * g + b;
  Index r = g + b;
  for (const Index u : categorical_) {
    CategoricalLikelihood<T>{log_density, outputs.row_range(output, classes(u)), observations[r++]}
        .run();
    output += classes(u);
  }
}

template <class T>
double ColumnLikelihood<T>::log_jacobian(In<double> cells, Index row) const {
  double sum = 0;
  for (size_t r = 0; r < gaussian_.size(); ++r)
    sum += std::isnan(cells[gaussian_[r]][row]) ? 0 : log_slopes_[r];
  return sum;
}

template <class T>
void ColumnLikelihood<T>::expected_cells(In<T> outputs, double* rows) const {
  const Index width = std::ssize(schema_.columns());
  std::fill_n(rows, outputs.cols * width, kMissing);
  for (Index i = 0; i < outputs.cols; ++i, rows += width) {
    Index r = 0;
    for (const Index u : gaussian_) {
      rows[schema_.used()[u]] = schema_.used_column(u).restore(
          scaling_.restore(schema_.first_feature(u), outputs[r++][i]));
    }
    r *= 2;
    for (const Index u : bernoulli_)
      rows[schema_.used()[u]] = 1 / (1 + std::exp(-double{outputs[r++][i]}));
    for (const Index u : categorical_) {
      Index best = 0;
      for (Index level = 1; level + 1 < classes(u); ++level) {
        if (outputs[r + level][i] > outputs[r + best][i]) best = level;
      }
      rows[schema_.used()[u]] = static_cast<double>(best);
      r += classes(u);
    }
  }
}

template class ColumnLikelihood<float>;
template class ColumnLikelihood<double>;

}  // namespace askance
