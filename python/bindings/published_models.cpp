#include "methods.h"

namespace askance::python {

void bind_published_models(nb::module_& module) {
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

  model_class<baselines::DevNet, Model>(module, "DevNet")
      .def_static("fit", &fit_target<baselines::DevNet, baselines::DevNetOptions>)
      .def("anomaly_score", method<Rows>(&baselines::DevNet::anomaly_score));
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
  model_class<baselines::ConditionalVAE, Predictor>(module, "ConditionalVAE")
      .def_static("fit", &fit_target<baselines::ConditionalVAE, baselines::ConditionalVAEOptions>);
}

}  // namespace askance::python
