#include "models/deep_gp/function_draw.h"
#include "models/deep_gp/predictive.h"
#include "models/deep_gp/training.h"
#include "tasks/predictor.h"
#include "tasks/training_rows.h"

namespace askance {
namespace {

template <class T>
struct Typed {
  Scaling<T> scaling;
  PredictiveStack<T> model;
};

struct FittedDeepGp : FittedPredictor {
  std::string kind() const override { return "DeepGP"; }
  void serialize_options(const Node& node) override { askance::serialize(node, options); }

  void serialize(const Node& node, ThreadPool& pool) override {
    serialize_target(node);
    askance::serialize(node.child("training"), training);
    typed.open(node, options.dtype, [&](auto& t) {
      t.scaling.serialize(node.child("scaling"), map.features());
      t.model.serialize(node, map.features(), pool);
    });
  }

  // Returns the scaled sample.
  template <class T>
  Matrix<float> start(Typed<T>& t, const Table& table, ThreadPool& pool) const {
    t.model.build(DeepGpRecipe(options, table.rows()), map.features(),
                  PathSettings::of(options.n_paths, Random(options.seed).bits_at(3)));
    return fit_scaling(t.scaling, ScalingKind::kStandard, map, table, Random(options.seed).fork(1),
                       pool);
  }

  Index components() const override {
    Index count = 0;
    typed.use([&](const auto& t) { count = t.model.paths->count(); });
    return count;
  }

  void predict(In<double> cells, const Prediction& out) const override {
    typed.use([&](const auto& t) {
      t.model.paths->predict(scaled_features(map, t.scaling, cells), out);
    });
  }

  Array sample_functions(const Table& table, Index count, Random random, bool from_prior,
                         ThreadPool& pool) const {
    Array out = checked_array(table.rows(), 1, count);
    const MatchedTable matched(map.schema(), table);
    pool.expect(static_cast<double>(count) * static_cast<double>(table.rows()));
    typed.use([&]<class T>(const Typed<T>& t) {
      pool.for_each(count, [&](Index s) {
        const FunctionDraw<T> draw(*t.model.stack, random.fork(s), from_prior);
        for_tiles(matched, pool, [&](In<double> cells, Index first) {
          const View<T> f = draw.evaluate(scaled_features(map, t.scaling, cells), first);
          for (Index i = 0; i < f.cols; ++i) out[first + i][s] = scale.restore(f[0][i]);
        });
      });
    });
    return out;
  }

  DeepGPOptions options;
  TrainingSummary training;
  EitherPrecision<Typed> typed;
};

}  // namespace

std::shared_ptr<Fitted> blank_deep_gp() { return std::make_shared<FittedDeepGp>(); }

DeepGP::DeepGP(const Model& model) : Predictor(model) {
  require_kind<FittedDeepGp>(*fitted_, "a DeepGP");
}

const TrainingSummary& DeepGP::training() const {
  return static_cast<const FittedDeepGp&>(*fitted_).training;
}

DeepGP DeepGP::fit(const Table& rows, std::span<const double> target, const DeepGPOptions& options,
                   const Runtime& runtime) {
  validate(options);
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedDeepGp>();
  fitted->options = options;
  const LabelledRows labelled = fitted->label(rows, target, options, false, pool);
  fitted->typed.create(options.dtype, [&](auto& t) {
    const Matrix<float> sample = fitted->start(t, labelled.table, pool);
    const auto store = store_rows(fitted->map, t.scaling, labelled.table, labelled.target, 1, pool);
    Checkpoint checkpoint = open_checkpoint(options, store);
    pool.expect(training_work(t.model.stack->recipe()));
    fitted->training = train_deep_gp(*t.model.stack, store, sample, Random(options.seed).fork(2),
                                     &checkpoint, pool);
  });
  return DeepGP(Model(fitted));
}

Array DeepGP::sample_functions(const Table& rows, Index count, uint64_t seed,
                               const Runtime& runtime) const {
  ThreadPool pool(runtime);
  return static_cast<const FittedDeepGp&>(*fitted_).sample_functions(rows, count, Random(seed),
                                                                     false, pool);
}

Array DeepGP::sample_prior(const Table& rows, Index count, const DeepGPOptions& options,
                           const Runtime& runtime) {
  validate(options);
  ThreadPool pool(runtime);
  const Random random(options.seed);
  FittedDeepGp untrained;
  untrained.options = options;
  untrained.map = FeatureMap(rows, options, {}, random.fork(0), pool);
  untrained.typed.create(options.dtype, [&](auto& t) {
    const Matrix<float> sample = untrained.start(t, rows, pool);
    t.model.stack->initialise(sample, random.fork(2), pool);
    if (!t.model.stack->prepare(pool))
      throw TrainingError("the prior's covariance cannot be factorised");
  });
  return untrained.sample_functions(rows, count, random.fork(4), true, pool);
}

}  // namespace askance
