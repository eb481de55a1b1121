#include "table/scaling.h"

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr double kSoftKnee = 3;

struct Moments {
  double mean;
  double variance;
};

Moments moments_of(In<float> row) {
  const ScratchScope scope;
  const View<double> wide = widened<float>(row);
  const auto n = static_cast<double>(row.cols);
  const double mean = dot<double>(wide) / n;
  const double shift = -mean;
  AffineRows<double>{wide, wide, nullptr, &shift}.run();
  return {mean, dot<double>(wide, wide) / n};
}

}  // namespace

template <class T>
Scaling<T>::Scaling(ScalingKind kind, const FeatureMap& map, In<float> sample)
    : table_(kRows, map.features()) {
  const std::vector<FeatureInfo>& info = map.info();
  const Index features = map.features();
  const Index flags_from = map.schema().features();
  std::vector<Moments> moments(info.size());
  std::vector<double> column_variance(map.schema().used().size());
  double range_variance = 0;
  for (Index f = 0; f < features; ++f) {
    moments[f] = moments_of(sample.row(f));
    if (f < flags_from) column_variance[info[f].column] += moments[f].variance;
    range_variance += moments[f].variance / (info[f].span * info[f].span);
  }
  range_variance /= static_cast<double>(column_variance.size());

  for (Index f = 0; f < features; ++f) {
    const bool warped = !info[f].coded && kind == ScalingKind::kSoft;
    // A gap's flag stays 0 or 1, and so does a feature that does not vary in the sample.
    double unit = f < flags_from ? std::sqrt(column_variance[info[f].column]) : 1;
    if (kind == ScalingKind::kRange) unit = info[f].span * std::sqrt(range_variance);
    if (!(unit > 1e-6)) unit = info[f].span;
    const double inner = warped ? 1 / (kSoftKnee * unit) : 1;
    table_[kGain][f] = static_cast<T>(inner);
    table_[kShift][f] = static_cast<T>(warped ? -moments[f].mean * inner : 0);
    table_[kWarped][f] = warped ? 1 : 0;
    table_[kOuterGain][f] = static_cast<T>(warped ? kSoftKnee : 1 / unit);
    table_[kOuterShift][f] = static_cast<T>(warped ? 0 : -moments[f].mean / unit);
  }
}

template <class T>
void Scaling<T>::apply(View<T> out, In<T> in) const {
  for (Index f = 0, end = 0; f < out.rows; f = end) {
    while (end < out.rows && table_[kWarped][end] == table_[kWarped][f]) ++end;
    const View<T> run = out.row_range(f, end - f);
    In<T> source = in.row_range(f, end - f);
    if (table_[kWarped][f] != 0) {
      AffineRows<T>{run, source, table_[kGain] + f, table_[kShift] + f}.run();
      Apply<T>{run, run, Function::kAsinh}.run();
      source = run;
    }
    AffineRows<T>{run, source, table_[kOuterGain] + f, table_[kOuterShift] + f}.run();
  }
}

template <class T>
double Scaling<T>::restore(Index feature, double scaled) const {
  const double inner = (scaled - table_[kOuterShift][feature]) / table_[kOuterGain][feature];
  if (table_[kWarped][feature] == 0) return inner;
  return (std::sinh(inner) - table_[kShift][feature]) / table_[kGain][feature];
}

template <class T>
void Scaling<T>::serialize(const Node& node, Index features) {
  node.tensor("table", table_, kRows, features);
}

template class Scaling<float>;
template class Scaling<double>;

}  // namespace askance
