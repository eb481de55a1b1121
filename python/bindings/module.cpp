#include "compute/cores.h"
#include "compute/random.h"
#include "methods.h"

namespace askance::python {
namespace {

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_prop_ro("kind", &Model::kind)
      .def_prop_ro("options_json", &Model::options_json)
      .def_prop_ro("columns", &Model::columns)
      .def_prop_ro("training_rows", &Model::training_rows)
      .def_prop_ro("stored_rows", &Model::stored_rows)
      .def_prop_ro("named", &Model::named)
      .def("save", &Model::save, nb::call_guard<nb::gil_scoped_release>())
      .def("to_bytes", [](const Model& self) { return bytes_of(self.to_bytes()); });
  module.def("load", &load, nb::call_guard<nb::gil_scoped_release>());
  module.def("from_bytes", [](const nb::bytes& bytes) { return from_bytes(view_of(bytes)); });
  nb::class_<TrainingSummary>(module, "TrainingSummary")
      .def_ro("steps", &TrainingSummary::steps)
      .def_ro("rollbacks", &TrainingSummary::rollbacks)
      .def_ro("objective", &TrainingSummary::objective);
}

// A path in a message need not be valid text.
nb::object message_of(const Error& error) {
  const std::string_view text = error.what();
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, message_of(error).ptr());
  } catch (const FileError& error) {
    // Given an error number, OSError picks its own subclass, such as FileNotFoundError.
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code, message_of(error)).ptr());
  }
}

}  // namespace

NB_MODULE(_core, module) {
  nb::register_exception_translator(translate);
  nb::class_<Run>(module, "Run")
      .def(nb::init<int, nb::object>(), nb::arg("threads"), nb::arg("progress").none());
  module.def("random_keys", [](const Vector& positions, uint64_t seed) {
    // 53 bits, which a double holds exactly
    std::vector<double> keys(positions.size());
    std::ranges::transform(span_of(positions), keys.begin(), [&](double position) {
      return static_cast<double>(Random(seed).bits_at(static_cast<uint64_t>(position)) >> 11);
    });
    return to_python(std::move(keys));
  });
  module.def("usable_cores", &usable_cores);
  module.def("instruction_sets", &instruction_sets);
  module.def("use_instruction_set", &use_instruction_set);
  bind_tables(module);
  bind_model(module);
  bind_detectors(module);
  bind_predictors(module);
  bind_published_models(module);
  bind_classifier(module);
  bind_cross_fitting(module);
  bind_check(module);
}

}  // namespace askance::python
