#include "conversion.h"

namespace askance::python {
namespace {

using askance::python::to_python;

template <class First, class Second>
auto pair_of(First& first, Second& second) {
  return std::pair(to_python(std::move(first)), to_python(std::move(second)));
}

auto to_python(Encoding both) { return pair_of(both.mean, both.variance); }
auto to_python(Explanation both) { return pair_of(both.contribution, both.typical); }
auto to_python(Scored both) { return pair_of(both.scores, both.p_values); }

std::vector<Output> to_python(const std::vector<std::vector<Interval>>& regions) {
  std::vector<Output> out;
  for (const std::vector<Interval>& region : regions) {
    std::vector<double> ends;
    for (const auto [low, high] : region) ends.insert(ends.end(), {low, high});
    out.push_back(adopt(std::move(ends), {region.size(), 2}));
  }
  return out;
}

Distribution to_python(Distribution distribution) { return distribution; }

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

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_prop_ro("kind", &Model::kind)
      .def_prop_ro("options_json", &Model::options_json)
      .def_prop_ro("columns", &Model::columns)
      .def_prop_ro("training_rows", &Model::training_rows)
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

void bind_detectors(nb::module_& module) {
  model_class<Detector, Model>(module, "Detector")
      .def_static("fit",
                  [](const Run& run, Rows rows, const std::string& json) {
                    DetectorFit fit = released(run, [&](const Runtime& runtime) {
                      return Detector::fit(rows, parse<DetectorOptions>(json), runtime);
                    });
                    return std::pair(fit.detector, to_python(std::move(fit.training_scores)));
                  })
      .def("anomaly_score", method<Rows>(&Detector::anomaly_score))
      .def("explain", method<Rows>(&Detector::explain))
      .def("own_score", method<Rows>(&Detector::own_score))
      .def("explain_own", method<Rows>(&Detector::explain_own))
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
      .def_ro("p_value", &ColumnDrift::p_value);
  nb::class_<Drift>(module, "Drift")
      .def_ro("p_value", &Drift::p_value)
      .def_ro("columns", &Drift::columns)
      .def_ro("reference", &Drift::reference);
  module.def("drift", [](const Run& run, Rows reference, Rows batch, const std::string& json) {
    return released(run, [&](const Runtime& runtime) {
      return drift(reference, batch, parse<ModelOptions>(json), runtime);
    });
  });

  model_class<baselines::DevNet, Model>(module, "DevNet")
      .def_static("fit", &fit_target<baselines::DevNet, baselines::DevNetOptions>)
      .def("anomaly_score", method<Rows>(&baselines::DevNet::anomaly_score));
}

void bind_autoencoders(nb::module_& module) {
  model_class<Autoencoder, Model>(module, "Autoencoder")
      .def("encode", method<Rows>(&Autoencoder::encode))
      .def("decode",
           [](const Autoencoder& self, const Run& run,
              const nb::ndarray<const double, nb::ndim<2>, nb::c_contig>& given) {
             Array latents(static_cast<Index>(given.shape(0)), static_cast<Index>(given.shape(1)));
             std::copy_n(given.data(), given.size(), latents.values.begin());
             return to_python(released(
                 run, [&](const Runtime& runtime) { return self.decode(latents, runtime); }));
           })
      .def("reconstruct", method<Rows>(&Autoencoder::reconstruct))
      .def("anomaly_score", method<Rows>(&Autoencoder::anomaly_score))
      .def("log_likelihood", method<Rows, Index>(&Autoencoder::log_likelihood))
      .def("sample", method<Index, uint64_t>(&Autoencoder::sample))
      .def("variants", method<Rows, Index, uint64_t>(&Autoencoder::variants))
      .def_prop_ro("training", &Autoencoder::training);
  model_class<GPVAE, Autoencoder>(module, "GPVAE")
      .def_static("fit", &fit_rows<GPVAE, AutoencoderOptions>)
      .def("similarity", method<Rows>(&GPVAE::similarity));
  model_class<baselines::VAE, Autoencoder>(module, "VAE")
      .def_static("fit", &fit_rows<baselines::VAE, AutoencoderOptions>);
  model_class<baselines::InfoVAE, Autoencoder>(module, "InfoVAE")
      .def_static("fit", &fit_rows<baselines::InfoVAE, AutoencoderOptions>);
}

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
  model_class<DeepGP, Predictor>(module, "DeepGP")
      .def_static("fit", &fit_target<DeepGP, DeepGPOptions>)
      .def_static("sample_prior",
                  [](const Run& run, Rows rows, Index count, const std::string& json) {
                    return to_python(released(run, [&](const Runtime& runtime) {
                      return DeepGP::sample_prior(rows, count, parse<DeepGPOptions>(json), runtime);
                    }));
                  })
      .def("sample_functions", method<Rows, Index, uint64_t>(&DeepGP::sample_functions))
      .def_prop_ro("training", &DeepGP::training);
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
  model_class<baselines::ConditionalVAE, Predictor>(module, "ConditionalVAE")
      .def_static("fit", &fit_target<baselines::ConditionalVAE, baselines::ConditionalVAEOptions>);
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
  module.def("instruction_sets", &instruction_sets);
  module.def("use_instruction_set", &use_instruction_set);
  bind_tables(module);
  bind_model(module);
  bind_detectors(module);
  bind_autoencoders(module);
  bind_predictors(module);
}

}  // namespace askance::python
