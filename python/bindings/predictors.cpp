#include "methods.h"

namespace askance::python {
namespace {

// `train(job, count)` returns a list of bytes.
Regressor fit_through(const nb::object& train, const Run& run, Rows rows, const Vector& y,
                      const std::string& json) {
  const MemberDelegate delegate = [&](const std::string& job, Index count) {
    const nb::gil_scoped_acquire hold;
    std::vector<std::string> results;
    for (const nb::handle result : train(bytes_of(job), count))
      results.emplace_back(view_of(nb::cast<nb::bytes>(result)));
    return results;
  };
  return released(run, [&](const Runtime& runtime) {
    return Regressor::fit(rows, span_of(y), parse<RegressorOptions>(json), runtime, delegate);
  });
}

}  // namespace

void bind_predictors(nb::module_& module) {
  nb::class_<Distribution>(module, "Distribution")
      .def_prop_ro("rows", &Distribution::rows)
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
      .def_static("fit", &fit_target<Regressor, RegressorOptions>)
      .def_static("fit_through", &fit_through)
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
