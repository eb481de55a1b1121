#include "methods.h"

namespace askance::python {

void bind_detectors(nb::module_& module) {
  model_class<Detector, Model>(module, "Detector")
      .def_static("fit",
                  [](const Run& run, Rows rows, const Vector& labels, const Vector& weights,
                     const Codes& groups, const std::string& json) {
                    DetectorFit fit = released(run, [&](const Runtime& runtime) {
                      return Detector::fit(dataset_of(rows, labels, weights, groups),
                                           parse<DetectorOptions>(json), runtime);
                    });
                    return std::pair(fit.detector, to_python(std::move(fit.training_scores)));
                  })
      .def("anomaly_score", method<Rows>(&Detector::anomaly_score))
      .def("explain", method<Rows>(&Detector::explain))
      .def("embed", method<Rows>(&Detector::embed))
      .def("p_values",
           [](const Detector& self, const Vector& scores) {
             return to_python(self.p_values(span_of(scores)));
           })
      .def("with_alpha", &Detector::with_alpha)
      .def_prop_ro("threshold", &Detector::threshold)
      .def_prop_ro("smallest_p_value", &Detector::smallest_p_value);

  nb::class_<ColumnDrift>(module, "ColumnDrift")
      .def_ro("name", &ColumnDrift::name)
      .def_ro("statistic", &ColumnDrift::statistic)
      .def_ro("p_value", &ColumnDrift::p_value)
      .def_ro("effect", &ColumnDrift::effect)
      .def_ro("missing", &ColumnDrift::missing)
      .def_ro("median", &ColumnDrift::median)
      .def_ro("new_levels", &ColumnDrift::new_levels);
  nb::class_<Drift>(module, "Drift")
      .def_ro("p_value", &Drift::p_value)
      .def_ro("columns", &Drift::columns)
      .def_ro("reference", &Drift::reference)
      .def_ro("relations", &Drift::relations)
      .def_ro("absent", &Drift::absent)
      .def_ro("added", &Drift::added);
  module.def("drift", [](const Run& run, Rows reference, const Codes& older, Rows batch,
                         const Codes& newer, const std::string& json) {
    return released(run, [&](const Runtime& runtime) {
      return drift(Dataset{reference, {}, {}, {older.data(), older.data() + older.size()}},
                   Dataset{batch, {}, {}, {newer.data(), newer.data() + newer.size()}},
                   parse<ModelOptions>(json), runtime);
    });
  });
}

}  // namespace askance::python
