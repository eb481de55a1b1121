#include <nanobind/stl/tuple.h>

#include "methods.h"

namespace askance::python {

namespace {

// What one fit is given beside its rows and its options.
struct Controls {
  std::optional<Dataset> validation;
  nb::object callback;  // returns whether to go on
  std::optional<Model> warm_start;
};

// The options must not outlive `controls`.
template <class Options>
Options parse_with(const std::string& json, const Controls& controls) {
  auto options = parse<Options>(json);
  options.training.validation = controls.validation;
  options.training.warm_start = controls.warm_start;
  if (controls.callback.is_none()) return options;
  options.training.callback = [&controls](const TrainingStep& now) {
    const nb::gil_scoped_acquire hold;
    return nb::cast<bool>(controls.callback(now.step, now.steps, now.objective, now.validation));
  };
  return options;
}

template <class Kind>
Kind fit_autoencoder(const Run& run, Rows rows, const Controls& controls, const std::string& json) {
  const auto options = parse_with<AutoencoderOptions>(json, controls);
  return released(run, [&](const Runtime& runtime) { return Kind::fit(rows, options, runtime); });
}

DeepGP fit_deep_gp(const Run& run, Rows rows, const Vector& y, const Vector& weights,
                   const std::optional<Table>& points, const Controls& controls,
                   const std::string& json) {
  auto options = parse_with<DeepGPOptions>(json, controls);
  options.inducing_points = points;
  const Dataset data = dataset_of(rows, y, weights, {});
  return released(run, [&](const Runtime& runtime) { return DeepGP::fit(data, options, runtime); });
}

Output sample_prior(const Run& run, Rows rows, Index count, const std::optional<Table>& points,
                    const std::string& json) {
  auto options = parse<DeepGPOptions>(json);
  options.inducing_points = points;
  return to_python(released(run, [&](const Runtime& runtime) {
    return DeepGP::sample_prior(rows, count, options, runtime);
  }));
}

nb::dict fields_of(const KernelSummary& kernel) {
  nb::dict fields;
  fields["inputs"] = kernel.inputs;
  fields["inducing_points"] = to_python(kernel.inducing_points);
  fields["lengthscales"] = to_python(kernel.lengthscales);
  fields["amplitude"] = kernel.amplitude;
  return fields;
}

std::vector<nb::dict> layers_of(const DeepGP& model) {
  std::vector<nb::dict> layers;
  for (GpLayer& layer : model.layers()) {
    nb::dict& fields = layers.emplace_back(fields_of(layer));
    std::vector<Output> covariances;
    for (Array& covariance : layer.q_covariance)
      covariances.push_back(to_python(std::move(covariance)));
    fields["prior_mean"] = layer.prior_mean;
    fields["q_mean"] = to_python(layer.q_mean);
    fields["q_covariance"] = covariances;
    fields["mixing"] = to_python(layer.mixing);
  }
  return layers;
}

nb::dict encoder_of(const GPVAE& model) {
  const GpEncoderSummary encoder = model.encoder();
  nb::dict fields = fields_of(encoder);
  fields["targets"] = to_python(encoder.targets);
  fields["variances"] = to_python(encoder.variances);
  return fields;
}

void bind_training(nb::module_& module) {
  nb::class_<Controls>(module, "Controls")
      .def(
          "__init__",
          [](Controls* self, nb::object callback, std::optional<Model> warm_start) {
            new (self) Controls{std::nullopt, std::move(callback), std::move(warm_start)};
          },
          nb::arg("callback").none(), nb::arg("warm_start").none())
      .def("validate_on", [](Controls& self, Rows rows, const Vector& y, const Vector& weights) {
        self.validation = dataset_of(rows, y, weights, {});
      });
  module.def("curves_of", [](const TrainingSummary& training) {
    return std::tuple(training.curve_steps, training.validation, training.best_step);
  });
}

}  // namespace

void bind_published_models(nb::module_& module) {
  bind_training(module);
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
      .def("bound", method<Rows, Index>(&Autoencoder::bound))
      .def("sample", method<Index, uint64_t>(&Autoencoder::sample))
      .def("variants", method<Rows, Index, uint64_t>(&Autoencoder::variants))
      .def_prop_ro("training", &Autoencoder::training);
  model_class<GPVAE, Autoencoder>(module, "GPVAE")
      .def_static("fit", &fit_autoencoder<GPVAE>)
      .def("encoder", &encoder_of)
      .def("similarity", method<Rows>(&GPVAE::similarity));
  model_class<baselines::VAE, Autoencoder>(module, "VAE")
      .def_static("fit", &fit_autoencoder<baselines::VAE>);
  model_class<baselines::InfoVAE, Autoencoder>(module, "InfoVAE")
      .def_static("fit", &fit_autoencoder<baselines::InfoVAE>);

  model_class<baselines::DevNet, Model>(module, "DevNet")
      .def_static("fit", &fit_target<baselines::DevNet, baselines::DevNetOptions>)
      .def("anomaly_score", method<Rows>(&baselines::DevNet::anomaly_score));
  model_class<DeepGP, Predictor>(module, "DeepGP")
      .def_static("fit", &fit_deep_gp, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
                  nb::arg(), nb::arg())
      .def_static("sample_prior", &sample_prior, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
                  nb::arg())
      .def("layers", &layers_of)
      .def("noise_std", &DeepGP::noise_std)
      .def("kl_divergence", &DeepGP::kl_divergence)
      .def("bound", method<Rows, Values, Index>(&DeepGP::bound))
      .def("latent_posterior", method<Rows, Values>(&DeepGP::latent_posterior))
      .def("sample_functions", method<Rows, Index, uint64_t>(&DeepGP::sample_functions))
      .def_prop_ro("training", &DeepGP::training);
  model_class<baselines::ConditionalVAE, Predictor>(module, "ConditionalVAE")
      .def_static("fit", &fit_target<baselines::ConditionalVAE, baselines::ConditionalVAEOptions>);
}

}  // namespace askance::python
