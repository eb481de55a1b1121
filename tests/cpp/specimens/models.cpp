#include "specimens/models.h"

#include "specimens/objectives.h"
#include "specimens/tables.h"

namespace askance::specimens {
namespace {

using Answers = std::vector<double>;

void append(Answers& all, const Answers& more) { all.insert(all.end(), more.begin(), more.end()); }

template <class Options>
Options small_network() {
  Options options;
  options.hidden = {5};
  options.n_steps = 20;
  return options;
}

void ask(Answers& all, const Detector& model, const Table& rows, const Runtime& runtime) {
  append(all, model.anomaly_score(rows, runtime));
  append(all, model.p_values(all));
  append(all, {model.threshold(), model.with_alpha(0.5).threshold(), model.smallest_p_value()});
  const Explanation explanation = model.explain(rows, runtime);
  append(all, explanation.contribution.values);
  append(all, explanation.typical.values);
  append(all, model.embed(rows, runtime).values);
}

void ask(Answers& all, const Autoencoder& model, const Table& rows, const Runtime& runtime) {
  append(all, model.anomaly_score(rows, runtime));
  append(all, model.log_likelihood(rows, 2, runtime));
  append(all, model.sample(3, 1, runtime).values);
  append(all, model.variants(rows, 2, 1, runtime).values);
  append(all, model.reconstruct(rows, runtime).values);
  append(all, model.training().objective);
  if (model.kind() == "GPVAE" && model.options_json().find("additive") != std::string::npos) {
    append(all, model.as<GPVAE>().similarity(rows, runtime).values);
  }
}

void ask(Answers& all, const Predictor& model, const Table& rows, const Runtime& runtime) {
  const Distribution distribution = model.predict(rows, runtime);
  const std::vector<double> y = target(rows.rows());
  append(all, distribution.mean(runtime));
  append(all, distribution.model_deviation(runtime));
  append(all, distribution.log_density(y, runtime));
  append(all, distribution.cdf(y, runtime));
  append(all, distribution.interval(0.8, runtime).values);
  append(all, distribution.sample(2, 1, runtime).values);
  if (model.kind() == "DeepGP") {
    append(all, model.as<DeepGP>().sample_functions(rows, 1, 1, runtime).values);
  }
  if (model.kind() == "Regressor") {
    append(all, model.as<Regressor>().unfamiliarity(rows, runtime).p_values);
    append(all, model.as<Regressor>().surprise(rows, y, runtime).p_values);
    append(all, model.as<Regressor>().importances());
  }
}

}  // namespace

const std::vector<Recipe>& recipes() {
  using namespace baselines;
  static const std::vector<Recipe> all = {
      {"Detector",
       [](Index rows, const Runtime& runtime) -> Model {
         return Detector::fit(untidy(rows), {}, runtime).detector;
       }},
      {"UnlabelledDetector",
       [](Index rows, const Runtime& runtime) -> Model {
         return Detector::fit(mixed(rows), {.contaminated = true}, runtime).detector;
       }},
      {"Regressor",
       [](Index rows, const Runtime& runtime) -> Model {
         return Regressor::fit(untidy(rows), target(rows), {.effort = Effort::kFast}, runtime);
       }},
      {"GPVAE",
       [](Index rows, const Runtime& runtime) -> Model {
         AutoencoderOptions options = small_autoencoder();
         options.batch_size = 100;
         return GPVAE::fit(untidy(rows), options, runtime);
       }},
      {"AdditiveGPVAE",
       [](Index rows, const Runtime& runtime) -> Model {
         AutoencoderOptions options = small_autoencoder();
         options.kernel = KernelKind::kAdditive;
         options.dtype = Precision::kFloat64;
         return GPVAE::fit(mixed(rows), options, runtime);
       }},
      {"VAE",
       [](Index rows, const Runtime& runtime) -> Model {
         return VAE::fit(numbers(rows), small_autoencoder(), runtime);
       }},
      {"InfoVAE",
       [](Index rows, const Runtime& runtime) -> Model {
         return InfoVAE::fit(mixed(rows), small_autoencoder(), runtime);
       }},
      {"DeepGP",
       [](Index rows, const Runtime& runtime) -> Model {
         DeepGPOptions options = small_deep_gp("LV-GP-GP");
         options.schedule = DeepGPSchedule::kFast;
         return DeepGP::fit(untidy(rows), target(rows), options, runtime);
       }},
      {"PublishedDeepGP",
       [](Index rows, const Runtime& runtime) -> Model {
         DeepGPOptions options = small_deep_gp("GP-LV-GP");
         options.dtype = Precision::kFloat64;
         return DeepGP::fit(numbers(rows), target(rows), options, runtime);
       }},
      {"DevNet",
       [](Index rows, const Runtime& runtime) -> Model {
         std::vector<double> labels(rows);
         labels[0] = labels[7] = 1;
         return DevNet::fit(mixed(rows), labels, small_network<DevNetOptions>(), runtime);
       }},
      {"ConditionalVAE",
       [](Index rows, const Runtime& runtime) -> Model {
         auto options = small_network<ConditionalVAEOptions>();
         options.n_paths = 8;
         return ConditionalVAE::fit(mixed(rows), target(rows), options, runtime);
       }},
  };
  return all;
}

std::vector<double> answers(const Model& model, const Table& rows, const Runtime& runtime) {
  const std::string kind = model.kind();
  if (kind == "DevNet") return model.as<baselines::DevNet>().anomaly_score(rows, runtime);
  Answers all;
  if (kind == "Detector") {
    ask(all, Detector(model), rows, runtime);
  } else if (kind == "GPVAE" || kind == "VAE" || kind == "InfoVAE") {
    ask(all, Autoencoder(model), rows, runtime);
  } else {
    ask(all, Predictor(model), rows, runtime);
  }
  return all;
}

}  // namespace askance::specimens
