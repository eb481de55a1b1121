#include "tasks/feature_units.h"

namespace askance {

template <class T>
FeatureUnits::FeatureUnits(const FeatureMap& map, const Scaling<T>& scaling) {
  for (Index f = 0; f < map.features(); ++f) {
    const Index u = map.info()[f].column;
    const ColumnModel& column = map.schema().used_column(u);
    const Index part = f - map.schema().first_feature(u);
    std::string name = column.name;
    double centre = 0;
    double scale = 1;
    if (f >= map.schema().features()) {
      name += " is missing";
    } else if (!column.is_category() && part == 0) {
      centre = column.centre;
      scale = column.scale;
    } else if (column.is_category() && column.coding == LevelCoding::kOneHot) {
      name += "=" + column.levels[part];
      scale = std::numbers::sqrt2;
    } else {
      name += sentence("[", part, "]");
    }
    names.push_back(std::move(name));
    offsets.push_back(centre + scale * scaling.restore(f, 0));
    units.push_back(scale / scaling.slope(f));
  }
}

void FeatureUnits::append(std::string name) {
  names.push_back(std::move(name));
  offsets.push_back(0);
  units.push_back(1);
}

void FeatureUnits::keep_first(Index count) {
  names.resize(count);
  offsets.resize(count);
  units.resize(count);
}

template <class T>
KernelSummary FeatureUnits::summarise(const Kernel<T>& kernel) const {
  KernelSummary out{.inputs = names, .inducing_points = {kernel.size(), kernel.features()}};
  const View<T> log_lengths = kernel.log_lengths();
  for (Index f = 0; f < kernel.features(); ++f) {
    out.lengthscales.push_back(units[f] * std::exp(double{log_lengths[0][f % log_lengths.cols]}));
    for (Index m = 0; m < kernel.size(); ++m)
      out.inducing_points[m][f] = offsets[f] + units[f] * kernel.points()[m][f];
  }
  return out;
}

template FeatureUnits::FeatureUnits(const FeatureMap&, const Scaling<float>&);
template FeatureUnits::FeatureUnits(const FeatureMap&, const Scaling<double>&);
template KernelSummary FeatureUnits::summarise(const Kernel<float>&) const;
template KernelSummary FeatureUnits::summarise(const Kernel<double>&) const;

}  // namespace askance
