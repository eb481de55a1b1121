#include "models/autoencoder/gp_encoder.h"
#include "models/autoencoder/variational_autoencoder.h"
#include "tasks/training_rows.h"
#include "train/trainer.h"

namespace askance {
namespace {

constexpr Index kDefaultPasses = 200;
constexpr Index kMaxDefaultSteps = 4000;
constexpr Index kMaxSamples = 100'000;

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"GPVAE", "VAE", "InfoVAE"};
  return names;
}

template <class T>
struct Typed {
  Scaling<T> scaling;
  std::unique_ptr<VariationalAutoencoder<T>> model;
};

struct FittedAutoencoder : Fitted {
  std::string kind() const override { return kind_names()[static_cast<size_t>(family)]; }
  void serialize_options(const Node& node) override { askance::serialize(node, options); }

  void serialize(const Node& node, ThreadPool& pool) override {
    askance::serialize(node.child("training"), training);
    numerics.serialize(node.child("numerics"));
    typed.open(node, options.dtype, [&]<class T>(Typed<T>& t) {
      t.scaling.serialize(node.child("scaling"), map.features());
      if (node.loading())
        t.model =
            std::make_unique<VariationalAutoencoder<T>>(family, options, map, t.scaling, numerics);
      serialize_parameters(node.child("parameters"), *t.model, pool);
    });
  }

  template <class T>
  void fit(Typed<T>& t, const Table& table, Random random, ThreadPool& pool) {
    const Matrix<float> sample =
        fit_scaling(t.scaling, ScalingKind::kRange, map, table, random.fork(0), pool);
    t.model =
        std::make_unique<VariationalAutoencoder<T>>(family, options, map, t.scaling, numerics);
    t.model->initialise(sample, random.fork(1), pool);
    RowStore<T> features = store_rows(map, t.scaling, table, {}, 0, pool);
    RowStore<T> observations;
    if (!t.model->likelihood().observes_features()) {
      observations = RowStore<T>(table.rows(), map.schema().used_count());
      for_tiles(MatchedTable(map.schema(), table), pool, [&](In<double> cells, Index first) {
        observations.put(
            first, t.model->likelihood().observe(cells, scaled_features(map, t.scaling, cells)));
      });
    }
    Checkpoint checkpoint = open_checkpoint(options, features);
    const Index steps =
        std::min(kMaxDefaultSteps, kDefaultPasses * ceil_div(table.rows(), options.batch_size));
    const Schedule schedule{.steps = options.n_steps.value_or(steps),
                            .batch = options.batch_size,
                            .random = random.fork(2),
                            .rate = [&](Index) { return options.learning_rate; },
                            .checkpoint = &checkpoint,
                            .stage = kind()};
    pool.expect(schedule.work());
    t.model->set_rows(std::move(features), std::move(observations));
    training = train(*t.model, schedule, pool);
    t.model->set_rows({}, {});
  }

  // Calls task(model, cells, scaled features, first) on each tile.
  template <class Task>
  void for_features(const Table& table, const Runtime& runtime, const Task& task) const {
    typed.use([&](const auto& t) {
      for_tiles(*this, table, runtime, [&](In<double> cells, Index first) {
        task(*t.model, cells, scaled_features(map, t.scaling, cells), first);
      });
    });
  }

  // Decodes the latents that make(model, tile, first) writes, one for each row of `out`.
  template <class Make>
  void decode_into(Array& out, const Runtime& runtime, const Make& make) const {
    ThreadPool pool(runtime);
    typed.use([&]<class T>(const Typed<T>& t) {
      pool.for_ranges(out.rows, kTileRows, [&](Index first, Index count) {
        const View<T> latents = scratch<T>(options.latent_dim, count);
        make(*t.model, latents, first);
        t.model->likelihood().expected_cells(t.model->decode(latents), out[first]);
      });
    });
  }

  Index width() const { return std::ssize(map.schema().columns()); }

  AutoencoderKind family = AutoencoderKind::kGpVae;
  AutoencoderOptions options;
  AutoencoderNumerics numerics;
  TrainingSummary training;
  EitherPrecision<Typed> typed;
};

const FittedAutoencoder& own(const std::shared_ptr<const Fitted>& fitted) {
  return static_cast<const FittedAutoencoder&>(*fitted);
}

Model fit_autoencoder(AutoencoderKind family, const Table& rows, const AutoencoderOptions& options,
                      const Runtime& runtime) {
  validate(options);
  ThreadPool pool(runtime);
  const Random random(options.seed);
  const auto fitted = std::make_shared<FittedAutoencoder>();
  fitted->family = family;
  fitted->options = options;
  fitted->map = FeatureMap(rows, options, {}, random.fork(0), pool);
  fitted->typed.create(options.dtype, [&](auto& t) { fitted->fit(t, rows, random.fork(1), pool); });
  return Model(fitted);
}

void require_family(const Model& model, const char* wanted) {
  require(model.kind() == wanted, "the model is a ", model.kind(), ", not a ", wanted);
}

}  // namespace

std::shared_ptr<Fitted> blank_autoencoder(const std::string& kind) {
  const auto fitted = std::make_shared<FittedAutoencoder>();
  const auto found = std::ranges::find(kind_names(), kind);
  require(found != kind_names().end(),
          "the file holds a kind of model that this Askance does not know");
  fitted->family = static_cast<AutoencoderKind>(found - kind_names().begin());
  return fitted;
}

Autoencoder::Autoencoder(const Model& model) : Model(model) {
  require_kind<FittedAutoencoder>(*fitted_, "an autoencoder");
}

const TrainingSummary& Autoencoder::training() const { return own(fitted_).training; }

Encoding Autoencoder::encode(const Table& rows, const Runtime& runtime) const {
  const Index latents = own(fitted_).options.latent_dim;
  Encoding out{{rows.rows(), latents}, {rows.rows(), latents}};
  own(fitted_).for_features(rows, runtime, [&](const auto& model, In<double>, auto x, Index first) {
    const auto q = model.encoder().forward(x).q;
    put_rows(out.mean, first, q.mean);
    put_rows(out.variance, first, q.deviation);
  });
  for (double& value : out.variance.values) value *= value;
  return out;
}

Array Autoencoder::decode(const Array& latents, const Runtime& runtime) const {
  const FittedAutoencoder& self = own(fitted_);
  require(latents.cols == self.options.latent_dim, "the latents have ", latents.cols,
          " columns, and the model has ", self.options.latent_dim, " latent dimensions");
  require(std::ranges::all_of(latents.values, [](double z) { return std::abs(z) < 1e30; }),
          "the latents must be finite");
  Array out(latents.rows, self.width());
  self.decode_into(out, runtime, [&]<class T>(const auto&, View<T> tile, Index first) {
    for (Index i = 0; i < tile.cols; ++i) {
      for (Index d = 0; d < tile.rows; ++d) tile[d][i] = static_cast<T>(latents[first + i][d]);
    }
  });
  return out;
}

Array Autoencoder::reconstruct(const Table& rows, const Runtime& runtime) const {
  return decode(encode(rows, runtime).mean, runtime);
}

std::vector<double> Autoencoder::anomaly_score(const Table& rows, const Runtime& runtime) const {
  std::vector<double> out(rows.rows());
  own(fitted_).for_features(rows, runtime, [&](const auto& model, In<double>, auto x, Index first) {
    model.encoder().mean_variance(x, &out[first]);
  });
  return out;
}

std::vector<double> Autoencoder::log_likelihood(const Table& rows, Index samples,
                                                const Runtime& runtime) const {
  require_between("the number of samples", samples, 1, kMaxSamples);
  const Random random = Random(own(fitted_).options.seed).fork(2);
  std::vector<double> out(rows.rows());
  own(fitted_).for_features(
      rows, runtime, [&](const auto& model, In<double> cells, auto x, Index first) {
        const auto scaled =
            model.log_likelihood(x, model.likelihood().observe(cells, x), samples, random);
        for (Index i = 0; i < cells.cols; ++i)
          out[first + i] = scaled[0][i] + model.likelihood().log_jacobian(cells, i);
      });
  return out;
}

Array Autoencoder::sample(Index count, uint64_t seed, const Runtime& runtime) const {
  Array out = checked_array(1, count, own(fitted_).width());
  own(fitted_).decode_into(out, runtime, [&](const auto& model, auto tile, Index first) {
    model.encoder().sample_aggregate(tile, Random(seed), first);
  });
  return out;
}

Array Autoencoder::variants(const Table& rows, Index count, uint64_t seed,
                            const Runtime& runtime) const {
  Array out = checked_array(rows.rows(), count, own(fitted_).width());
  const Encoding q = encode(rows, runtime);
  own(fitted_).decode_into(out, runtime, [&]<class T>(const auto&, View<T> tile, Index first) {
    for (Index i = 0; i < tile.cols; ++i) {
      const Index row = (first + i) / count;
      Random random = Random(seed).fork((first + i) % count);
      for (Index d = 0; d < tile.rows; ++d)
        tile[d][i] =
            static_cast<T>(q.mean[row][d] + std::sqrt(q.variance[row][d]) * random.normal());
    }
  });
  return out;
}

GPVAE::GPVAE(const Model& model) : Autoencoder(model) { require_family(model, "GPVAE"); }

GPVAE GPVAE::fit(const Table& rows, const AutoencoderOptions& options, const Runtime& runtime) {
  return GPVAE(fit_autoencoder(AutoencoderKind::kGpVae, rows, options, runtime));
}

Array GPVAE::similarity(const Table& rows, const Runtime& runtime) const {
  const FittedAutoencoder& self = own(fitted_);
  require(self.options.kernel == KernelKind::kAdditive, "similarity needs kernel='additive'");
  Array out(rows.rows(), self.width());
  self.for_features(
      rows, runtime, [&]<class T>(const auto& model, In<double>, View<T> x, Index first) {
        const Kernel<T>& kernel = static_cast<const GpEncoder<T>&>(model.encoder()).kernel();
        const View<T> scaled = kernel.scale(x);
        const View<T> k = scratch<T>(kernel.size(), x.cols);
        for (Index f = 0; f < x.rows; ++f) {
          const Index u = self.map.info()[f].column;
          const auto share = 1 / static_cast<double>(self.map.schema().used_column(u).width());
          AdditiveKernel<T>{k, kernel.scaled_points().col_range(f, 1), scaled.row(f)}.run();
          for (Index m = 0; m < k.rows; ++m) {
            for (Index i = 0; i < k.cols; ++i)
              out[first + i][self.map.schema().used()[u]] += share * k[m][i];
          }
        }
      });
  return out;
}

baselines::VAE::VAE(const Model& model) : Autoencoder(model) { require_family(model, "VAE"); }

baselines::VAE baselines::VAE::fit(const Table& rows, const AutoencoderOptions& options,
                                   const Runtime& runtime) {
  return VAE(fit_autoencoder(AutoencoderKind::kVae, rows, options, runtime));
}

baselines::InfoVAE::InfoVAE(const Model& model) : Autoencoder(model) {
  require_family(model, "InfoVAE");
}

baselines::InfoVAE baselines::InfoVAE::fit(const Table& rows, const AutoencoderOptions& options,
                                           const Runtime& runtime) {
  return InfoVAE(fit_autoencoder(AutoencoderKind::kInfoVae, rows, options, runtime));
}

}  // namespace askance
