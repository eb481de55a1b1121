#include "models/baselines/conditional_vae.h"
#include "models/baselines/deviation_network.h"
#include "tasks/predictor.h"
#include "tasks/training_rows.h"
#include "train/trainer.h"

// VAE and InfoVAE share the GP-VAE's code, in autoencoder.cpp.
namespace askance {
namespace {

// What the two baselines here have in common: standardised features, and one objective.
template <class Base, class Options, class Objective>
struct FittedNetwork : Base {
  virtual void build() = 0;

  void serialize_options(const Node& node) override { askance::serialize(node, options); }

  void serialize(const Node& node, ThreadPool& pool) override {
    scaling.serialize(node.child("scaling"), this->map.features());
    if (node.loading()) build();
    serialize_parameters(node.child("parameters"), *model, pool);
  }

  void fit(const Table& table, std::span<const float> target, Index spare, ThreadPool& pool) {
    const Random random = Random(options.seed).fork(1);
    fit_scaling(scaling, ScalingKind::kStandard, this->map, table, random.fork(0), pool);
    const RowStore<float> rows = store_rows(this->map, scaling, table, target, spare, pool);
    build();
    model->initialise(&rows, random.fork(1));
    const Schedule schedule{options.n_steps, options.batch_size, random.fork(2), [&](Index step) {
                              return options.learning_rate * cosine_decay(step, options.n_steps);
                            }};
    pool.expect(schedule.work());
    train(*model, schedule, pool);
  }

  Options options;
  Scaling<float> scaling;
  std::optional<Objective> model;
};

struct FittedDevNet : FittedNetwork<Fitted, baselines::DevNetOptions, DeviationNetwork<float>> {
  std::string kind() const override { return "DevNet"; }
  void build() override { model.emplace(map.features(), options.hidden); }
};

struct FittedConditionalVae
    : FittedNetwork<FittedPredictor, baselines::ConditionalVAEOptions, ConditionalVae<float>> {
  std::string kind() const override { return "ConditionalVAE"; }
  void build() override { model.emplace(map.features(), options.hidden, shape); }

  void serialize(const Node& node, ThreadPool& pool) override {
    serialize_target(node);
    shape.serialize(node.child("shape"));
    FittedNetwork::serialize(node, pool);
    if (node.loading()) latents = normal_strata(options.n_paths);
  }

  Index components() const override { return options.n_paths; }

  void predict(In<double> cells, const Prediction& out) const override {
    model->predict(scaled_features(map, scaling, cells), latents, out);
  }

  ConditionalVaeShape shape;
  std::vector<double> latents;
};

}  // namespace

std::shared_ptr<Fitted> blank_deviation_network() { return std::make_shared<FittedDevNet>(); }
std::shared_ptr<Fitted> blank_conditional_vae() { return std::make_shared<FittedConditionalVae>(); }

namespace baselines {

DevNet::DevNet(const Model& model) : Model(model) {
  require_kind<FittedDevNet>(*fitted_, "a DevNet");
}

DevNet DevNet::fit(const Table& rows, std::span<const double> labels, const DevNetOptions& options,
                   const Runtime& runtime) {
  validate(options);
  check_target(labels, rows.rows());
  require(std::ranges::all_of(labels, [](double label) { return label == 0 || label == 1; }),
          "each label must be 0 or 1");
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedDevNet>();
  fitted->options = options;
  fitted->map = FeatureMap(rows, options, {}, Random(options.seed).fork(0), pool);
  fitted->fit(rows, std::vector<float>(labels.begin(), labels.end()), 0, pool);
  return DevNet(Model(fitted));
}

std::vector<double> DevNet::anomaly_score(const Table& rows, const Runtime& runtime) const {
  const auto& self = static_cast<const FittedDevNet&>(*fitted_);
  Array out(rows.rows(), 1);
  for_tiles(self, rows, runtime, [&](In<double> cells, Index first) {
    put_rows(out, first, self.model->score(scaled_features(self.map, self.scaling, cells)));
  });
  return std::move(out.values);
}

ConditionalVAE::ConditionalVAE(const Model& model) : Predictor(model) {
  require_kind<FittedConditionalVae>(*fitted_, "a ConditionalVAE");
}

ConditionalVAE ConditionalVAE::fit(const Table& rows, std::span<const double> target,
                                   const ConditionalVAEOptions& options, const Runtime& runtime) {
  validate(options);
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedConditionalVae>();
  fitted->options = options;
  fitted->latents = normal_strata(options.n_paths);
  const LabelledRows labelled = fitted->label(rows, target, options, false, pool);
  fitted->fit(labelled.table, labelled.target, 1, pool);
  return ConditionalVAE(Model(fitted));
}

}  // namespace baselines
}  // namespace askance
