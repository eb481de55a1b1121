#pragma once

#include <nanobind/stl/tuple.h>

#include "conversion.h"

// Turns the methods of the C++ models into Python's.
namespace askance::python {

template <class First, class Second>
auto pair_of(First& first, Second& second) {
  return std::pair(to_python(std::move(first)), to_python(std::move(second)));
}

inline auto to_python(Encoding both) { return pair_of(both.mean, both.variance); }
inline auto to_python(Explanation why) {
  return std::tuple(to_python(std::move(why.contribution)), to_python(std::move(why.typical)),
                    to_python(std::move(why.low)), to_python(std::move(why.high)),
                    why.main_predictors);
}
inline auto to_python(Scored both) { return pair_of(both.scores, both.p_values); }

inline std::vector<Output> to_python(const std::vector<std::vector<Interval>>& regions) {
  std::vector<Output> out;
  for (const std::vector<Interval>& region : regions) {
    std::vector<double> ends;
    for (const auto [low, high] : region) ends.insert(ends.end(), {low, high});
    out.push_back(adopt(std::move(ends), {region.size(), 2}));
  }
  return out;
}

inline Distribution to_python(Distribution distribution) { return distribution; }

// A C++ argument as Python passes it.
template <class T>
struct Passed {
  using Type = T;
  static T convert(T value) { return value; }
};
template <>
struct Passed<std::span<const double>> {
  using Type = const Vector&;
  static std::span<const double> convert(Type vector) { return span_of(vector); }
};

// A method whose last argument is the runtime becomes one that takes a `Run` first.
template <class... Arguments, class Self, class Signature>
auto method(Signature Self::*member) {
  return [member](const Self& self, const Run& run, typename Passed<Arguments>::Type... arguments) {
    return to_python(released(run, [&](const Runtime& runtime) {
      return (self.*member)(Passed<Arguments>::convert(arguments)..., runtime);
    }));
  };
}

using Rows = const Table&;
using Values = std::span<const double>;

template <class Kind, class Base>
nb::class_<Kind, Base> model_class(nb::module_& module, const char* name) {
  return nb::class_<Kind, Base>(module, name).def(nb::init<const Model&>());
}

template <class Kind, class Options>
Kind fit_rows(const Run& run, Rows rows, const std::string& json) {
  return released(
      run, [&](const Runtime& runtime) { return Kind::fit(rows, parse<Options>(json), runtime); });
}

template <class Kind, class Options>
Kind fit_target(const Run& run, Rows rows, const Vector& y, const std::string& json) {
  return released(run, [&](const Runtime& runtime) {
    return Kind::fit(rows, span_of(y), parse<Options>(json), runtime);
  });
}

using Codes = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline Dataset dataset_of(Rows rows, const Vector& target, const Vector& weights,
                          const Codes& groups) {
  const auto copied = [](const auto& array) {
    return std::vector(array.data(), array.data() + array.size());
  };
  return {rows, copied(target), copied(weights), copied(groups)};
}

void bind_check(nb::module_& module);
void bind_classifier(nb::module_& module);
void bind_cross_fitting(nb::module_& module);
void bind_detectors(nb::module_& module);
void bind_predictors(nb::module_& module);
void bind_published_models(nb::module_& module);

}  // namespace askance::python
