#include "methods.h"
#include "tasks/fitted_classifier.h"

namespace askance::python {
namespace {

auto fit(const Run& run, Rows rows, const Vector& labels, const Vector& weights,
         const Codes& groups, const std::string& json) {
  const Dataset data = dataset_of(rows, labels, weights, groups);
  ClassifierFit fitted = released(run, [&](const Runtime& runtime) {
    return Classifier::fit(data, parse<ClassifierOptions>(json), runtime);
  });
  return std::pair(fitted.classifier, to_python(std::move(fitted.training_surprise)));
}

Output predict(const Classifier& self, const Run& run, Rows rows) {
  const std::vector<Index> positions =
      released(run, [&](const Runtime& runtime) { return self.predict(rows, runtime); });
  return to_python(std::vector<double>(positions.begin(), positions.end()));
}

auto explain(const Classifier& self, const Run& run, Rows rows, std::optional<Index> label) {
  ClassAttribution found =
      released(run, [&](const Runtime& runtime) { return self.explain(rows, label, runtime); });
  return pair_of(found.baselines, found.parts);
}

}  // namespace

void bind_classifier(nb::module_& module) {
  nb::enum_<SetCoverage>(module, "SetCoverage")
      .value("overall", SetCoverage::kOverall)
      .value("each_class", SetCoverage::kEachClass);
  nb::class_<ClassMemberSummary>(module, "ClassMemberSummary")
      .def_ro("name", &ClassMemberSummary::name)
      .def_ro("weight", &ClassMemberSummary::weight)
      .def_ro("validation_log_loss", &ClassMemberSummary::validation_log_loss);
  model_class<Classifier, Model>(module, "Classifier")
      .def_static("fit", &fit)
      .def("predict", &predict)
      .def("predict_proba", method<Rows>(&Classifier::predict_proba))
      .def("predict_set", method<Rows, double, SetCoverage>(&Classifier::predict_set))
      .def("surprise", method<Rows, Values>(&Classifier::surprise))
      .def("explain", &explain, nb::arg("run"), nb::arg("rows"), nb::arg("label").none())
      .def_prop_ro("importances", &Classifier::importances)
      .def_prop_ro("smallest_p_value", &Classifier::smallest_p_value)
      .def_prop_ro("label_noise", &Classifier::label_noise)
      .def_prop_ro("rows_without_target", &Classifier::rows_without_target)
      .def_prop_ro("members", &Classifier::members);
}

}  // namespace askance::python
