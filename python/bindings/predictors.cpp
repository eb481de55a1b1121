#include <nanobind/stl/tuple.h>

#include "methods.h"
#include "tasks/predictor.h"

namespace askance::python {
namespace {

// `train(job, count)` returns a list of bytes. It is None if the members are trained here.
Regressor fit_regressor(const nb::object& train, const Run& run, Rows rows, const Vector& y,
                        const Vector& weights, const Codes& groups, const std::string& json) {
  const MemberDelegate delegate = [&](const std::string& job, Index count) {
    const nb::gil_scoped_acquire hold;
    std::vector<std::string> results;
    for (const nb::handle result : train(bytes_of(job), count))
      results.emplace_back(view_of(nb::cast<nb::bytes>(result)));
    return results;
  };
  const bool here = train.is_none();
  return released(run, [&](const Runtime& runtime) {
    return Regressor::fit(dataset_of(rows, y, weights, groups), parse<RegressorOptions>(json),
                          runtime, here ? MemberDelegate() : delegate);
  });
}

// What a distribution holds is pickled as its model, and the bytes of each of its arrays.
using DistributionState = std::tuple<nb::bytes, Index, bool, nb::bytes>;

std::vector<std::span<std::byte>> arrays_of(PredictiveRows& rows) {
  std::vector<std::span<std::byte>> arrays = {std::as_writable_bytes(std::span(rows.keys)),
                                              std::as_writable_bytes(std::span(rows.relations))};
  for (Index r = 0; r < rows.kept.rows; ++r)
    arrays.push_back(std::as_writable_bytes(rows.kept.span(r)));
  return arrays;
}

DistributionState state_of(const Distribution& distribution) {
  PredictiveRows rows = distribution.contents();
  std::string bytes;
  for (const auto array : arrays_of(rows))
    bytes.append(reinterpret_cast<const char*>(array.data()), array.size());
  return {bytes_of(Model(rows.model).to_bytes()), rows.rows, rows.keeps_cells, bytes_of(bytes)};
}

struct LoadedPredictor : Predictor {
  using Predictor::Predictor;
  auto contents() const { return std::static_pointer_cast<const FittedPredictor>(fitted_); }
};

void restore(Distribution& out, const DistributionState& state) {
  const auto& [model, count, keeps_cells, given] = state;
  const auto rows = std::make_shared<PredictiveRows>(
      LoadedPredictor(from_bytes(view_of(model))).contents(), count, keeps_cells);
  std::string_view bytes = view_of(given);
  for (const auto array : arrays_of(*rows)) {
    require(array.size() <= bytes.size(), "the pickled distribution is cut short");
    std::copy_n(bytes.data(), array.size(), reinterpret_cast<char*>(array.data()));
    bytes.remove_prefix(array.size());
  }
  new (&out) Distribution(rows);
}

}  // namespace

void bind_predictors(nb::module_& module) {
  nb::class_<Distribution>(module, "Distribution")
      .def_prop_ro("rows", &Distribution::rows)
      .def_prop_ro("step_and_point_masses",
                   [](const Distribution& self) {
                     const Support& support = self.contents().model->support;
                     return std::pair(support.spacing(), support.atoms);
                   })
      .def("select",
           [](const Distribution& self, const Codes& rows) {
             return self.select({rows.data(), rows.size()});
           })
      .def("__getstate__", &state_of)
      .def("__setstate__", &restore)
      .def("mean", method<>(&Distribution::mean))
      .def("deviation", method<>(&Distribution::deviation))
      .def("model_deviation", method<>(&Distribution::model_deviation))
      .def("noise_deviation", method<>(&Distribution::noise_deviation))
      .def("log_density", method<Values>(&Distribution::log_density))
      .def("cdf", method<Values>(&Distribution::cdf))
      .def("crps", method<Values>(&Distribution::crps))
      .def("quantile", method<Values>(&Distribution::quantile))
      .def("interval", method<double>(&Distribution::interval))
      .def("highest_density", method<double>(&Distribution::highest_density))
      .def("sample", method<Index, uint64_t>(&Distribution::sample));

  model_class<Predictor, Model>(module, "Predictor")
      .def("predict", method<Rows>(&Predictor::predict))
      .def_prop_ro("rows_without_target", &Predictor::rows_without_target);
  nb::class_<MemberSummary>(module, "MemberSummary")
      .def_ro("name", &MemberSummary::name)
      .def_ro("weight", &MemberSummary::weight)
      .def_ro("validation_crps", &MemberSummary::validation_crps);
  model_class<Regressor, Predictor>(module, "Regressor")
      .def_static("fit", &fit_regressor, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg(), nb::arg(), nb::arg())
      .def("calibrate",
           [](const Regressor& self, const Run& run, Rows rows, const Vector& y,
              const Vector& weights, const Codes& groups) {
             return released(run, [&](const Runtime& runtime) {
               return self.calibrate(dataset_of(rows, y, weights, groups), runtime);
             });
           })
      .def("explain",
           [](const Regressor& self, const Run& run, Rows rows) {
             Attribution found =
                 released(run, [&](const Runtime& runtime) { return self.explain(rows, runtime); });
             return std::pair(found.baseline, to_python(std::move(found.parts)));
           })
      .def_prop_ro("support",
                   [](const Regressor& self) {
                     const SupportSummary found = self.support();
                     return std::tuple(found.bounds.lower, found.bounds.upper, found.step,
                                       found.point_masses);
                   })
      .def_static("train_member",
                  [](const Run& run, const nb::bytes& job, Index index) {
                    const std::string_view bytes = view_of(job);
                    return bytes_of(released(run, [&](const Runtime& runtime) {
                      return Regressor::train_member(bytes, index, runtime);
                    }));
                  })
      .def("unfamiliarity", method<Rows>(&Regressor::unfamiliarity))
      .def("surprise", method<Rows, Values>(&Regressor::surprise))
      .def_prop_ro("smallest_p_value", &Regressor::smallest_p_value)
      .def_prop_ro("members", &Regressor::members)
      .def_prop_ro("importances", &Regressor::importances);
}

}  // namespace askance::python
