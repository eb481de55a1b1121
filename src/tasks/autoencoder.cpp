// What a fitted autoencoder answers.
#include "models/autoencoder/gp_encoder.h"
#include "table/row_groups.h"
#include "tasks/feature_units.h"
#include "tasks/fitted_autoencoder.h"
#include "train/trainer.h"

namespace askance {
namespace {

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"GPVAE", "VAE", "InfoVAE"};
  return names;
}

// Decodes the latents that make(model, tile, first) writes, one for each row of `out`.
template <class Make>
void decode_into(const FittedAutoencoder& self, Array& out, const Runtime& runtime,
                 const Make& make) {
  ThreadPool pool(runtime);
  self.typed.use([&]<class T>(const TypedAutoencoder<T>& t) {
    pool.for_ranges(out.rows, kTileRows, [&](Index first, Index count) {
      const View<T> latents = scratch<T>(self.options.latent_dim, count);
      make(*t.model, latents, first);
      t.model->likelihood().expected_cells(t.model->decode(latents), out[first]);
    });
  });
}

void require_family(const Model& model, const char* wanted) {
  require(model.kind() == wanted, "the model is a ", model.kind(), ", not a ", wanted);
}

}  // namespace

std::string FittedAutoencoder::kind() const { return kind_names()[static_cast<size_t>(family)]; }

void FittedAutoencoder::serialize(const Node& node, ThreadPool& pool) {
  askance::serialize(node.child("training"), training);
  numerics.serialize(node.child("numerics"));
  typed.open(node, [&](auto& t) {
    t.scaling.serialize(node.child("scaling"), map.features());
    if (node.loading()) build(t);
    serialize_parameters(node.child("parameters"), *t.model, pool);
  });
  require(typed.precision() == options.dtype, "the model file is damaged: it has two dtypes");
}

std::vector<double> FittedAutoencoder::bounds(const MatchedTable& table, Index draws, bool in_units,
                                              ThreadPool& pool) const {
  std::vector<double> out(table.rows());
  typed.use([&]<class T>(const TypedAutoencoder<T>& t) {
    for_tiles(table, pool, [&](In<double> cells, Index first) {
      const View<T> x = scaled_features(map, t.scaling, cells);
      const std::span<uint64_t> keys = scratch_records<uint64_t>(cells.cols);
      hash_rows(keys.data(), cells);
      const View<double> scaled = t.model->bound(x, t.model->likelihood().observe(cells, x), keys,
                                                 draws, Random(options.seed).fork(3));
      for (Index i = 0; i < cells.cols; ++i)
        out[first + i] =
            scaled[0][i] + (in_units ? t.model->likelihood().log_jacobian(cells, i) : 0);
    });
  });
  return out;
}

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

const TrainingSummary& Autoencoder::training() const { return as_autoencoder(*fitted_).training; }

Encoding Autoencoder::encode(const Table& rows, const Runtime& runtime) const {
  const Index latents = as_autoencoder(*fitted_).options.latent_dim;
  Encoding out{{rows.rows(), latents}, {rows.rows(), latents}};
  as_autoencoder(*fitted_).for_features(rows, runtime,
                                        [&](const auto& model, In<double>, auto x, Index first) {
                                          const auto q = model.encoder().forward(x).q;
                                          put_rows(out.mean, first, q.mean);
                                          put_rows(out.variance, first, q.deviation);
                                        });
  for (double& value : out.variance.values) value *= value;
  return out;
}

Array Autoencoder::decode(const Array& latents, const Runtime& runtime) const {
  const FittedAutoencoder& self = as_autoencoder(*fitted_);
  require(latents.cols == self.options.latent_dim, "the latents have ", latents.cols,
          " columns, and the model has ", self.options.latent_dim, " latent dimensions");
  require(std::ranges::all_of(latents.values, [](double z) { return std::abs(z) < 1e30; }),
          "the latents must be finite");
  Array out(latents.rows, self.width());
  decode_into(self, out, runtime, [&]<class T>(const auto&, View<T> tile, Index first) {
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
  as_autoencoder(*fitted_).for_features(rows, runtime,
                                        [&](const auto& model, In<double>, auto x, Index first) {
                                          model.encoder().mean_variance(x, &out[first]);
                                        });
  return out;
}

std::vector<double> Autoencoder::log_likelihood(const Table& rows, Index samples,
                                                const Runtime& runtime) const {
  require_between("n_samples", samples, 1, kMaxBoundSamples);
  const Random random = Random(as_autoencoder(*fitted_).options.seed).fork(2);
  std::vector<double> out(rows.rows());
  as_autoencoder(*fitted_).for_features(
      rows, runtime, [&](const auto& model, In<double> cells, auto x, Index first) {
        const auto scaled =
            model.log_likelihood(x, model.likelihood().observe(cells, x), samples, random);
        for (Index i = 0; i < cells.cols; ++i)
          out[first + i] = scaled[0][i] + model.likelihood().log_jacobian(cells, i);
      });
  return out;
}

std::vector<double> Autoencoder::bound(const Table& rows, Index samples,
                                       const Runtime& runtime) const {
  require_between("n_samples", samples, 1, kMaxBoundSamples);
  ThreadPool pool(runtime);
  pool.expect(static_cast<double>(rows.rows()));
  return as_autoencoder(*fitted_).bounds(MatchedTable(fitted_->map.schema(), rows), samples, true,
                                         pool);
}

Table Autoencoder::to_table(const Array& rows) const {
  const std::vector<ColumnModel>& columns = fitted_->map.schema().columns();
  require(rows.cols == std::ssize(columns), "the rows have ", rows.cols,
          " columns, and the model has ", columns.size());
  Table table(rows.rows, named());
  for (Index c = 0; c < rows.cols; ++c) {
    const ColumnModel& column = columns[c];
    std::vector<double> cells(rows.rows);
    for (Index i = 0; i < rows.rows; ++i) cells[i] = rows[i][c];
    if (column.is_category() || column.kind == ColumnKind::kText) {
      std::vector<std::string> levels;
      for (const double cell : cells) {
        const bool known = cell >= 0 && cell < static_cast<double>(column.levels.size());
        levels.push_back(known ? column.levels[static_cast<size_t>(cell)] : "");
      }
      table.add(column.name, levels, column.kind);
      continue;
    }
    if (column.kind == ColumnKind::kBoolean)
      std::ranges::transform(cells, cells.begin(), [](double p) { return std::round(p); });
    table.add(column.name, std::move(cells), column.kind);
  }
  return table;
}

Array Autoencoder::sample(Index count, uint64_t seed, const Runtime& runtime) const {
  Array out = checked_array(1, count, as_autoencoder(*fitted_).width());
  decode_into(as_autoencoder(*fitted_), out, runtime,
              [&](const auto& model, auto tile, Index first) {
                model.encoder().sample_aggregate(tile, Random(seed), first);
              });
  return out;
}

Array Autoencoder::variants(const Table& rows, Index count, uint64_t seed,
                            const Runtime& runtime) const {
  Array out = checked_array(rows.rows(), count, as_autoencoder(*fitted_).width());
  const Encoding q = encode(rows, runtime);
  decode_into(
      as_autoencoder(*fitted_), out, runtime, [&]<class T>(const auto&, View<T> tile, Index first) {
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

GpEncoderSummary GPVAE::encoder() const {
  const FittedAutoencoder& self = as_autoencoder(*fitted_);
  return self.typed.use([&]<class T>(const TypedAutoencoder<T>& t) {
    const auto& gp = static_cast<const GpEncoder<T>&>(t.model->encoder());
    GpEncoderSummary out{FeatureUnits(self.map, t.scaling).summarise(gp.kernel()),
                         to_rows(gp.targets()), to_rows(gp.log_noise())};
    for (double& value : out.variances.values) value = std::exp(value);
    out.amplitude = std::exp(double{gp.log_amplitude()} / 2);
    return out;
  });
}

Array GPVAE::similarity(const Table& rows, const Runtime& runtime) const {
  const FittedAutoencoder& self = as_autoencoder(*fitted_);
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
