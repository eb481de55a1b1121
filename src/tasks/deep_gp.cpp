// What a fitted DeepGP answers about rows.
#include "compute/arithmetic.h"
#include "models/deep_gp/function_draw.h"
#include "table/row_groups.h"
#include "tasks/fitted_deep_gp.h"
#include "train/keyed_noise.h"

namespace askance {
namespace {

// The tile (x, y, residual) that the bound and q(w) read, in scratch memory. A missing target is
// zero there.
template <class T>
View<T> labelled_tile(const FittedDeepGp& self, const TypedDeepGp<T>& t, In<double> cells,
                      std::span<const double> y) {
  require(t.first_stage || !t.stack->recipe().reads_residual,
          "this model was saved without the first stage that its q(w) reads; fit it again");
  const Index features = self.map.features();
  const View<T> tile = scratch_zeros<T>(features + 2, cells.cols);
  copy(tile.top(features), scaled_features(self.map, t.scaling, cells));
  for (Index i = 0; i < cells.cols; ++i) {
    if (!std::isnan(y[i]))
      tile[features][i] = static_cast<T>(std::clamp(self.scale.standardise(y[i]), -1e12, 1e12));
  }
  if (t.first_stage) t.first_stage.add_residuals(tile);
  return tile;
}

}  // namespace

void FittedDeepGp::serialize(const Node& node, ThreadPool& pool) {
  serialize_target(node);
  askance::serialize(node.child("training"), training);
  node.bounded("total_weight", total_weight, 1e-300, 1e300);
  typed.open(node, [&](auto& t) {
    t.scaling.serialize(node.child("scaling"), map.features());
    t.serialize(node, map.features(), pool);
    if (node.loading() ? node.has("first_stage") : bool(t.first_stage))
      t.first_stage.serialize(node.child("first_stage"), *t.stack, pool);
  });
}

// The exact GP has an inducing point on each row.
Index FittedDeepGp::stored_rows() const {
  const DeepGpRecipe recipe = typed.use([](const auto& t) { return t.stack->recipe(); });
  return recipe.hidden.empty() && recipe.points >= map.schema().rows() ? recipe.points : 0;
}

Index FittedDeepGp::components() const {
  return typed.use([](const auto& t) { return t.paths->count(); });
}

void FittedDeepGp::predict(In<double> cells, const Prediction& out) const {
  typed.use([&](const auto& t) { t.paths->predict(scaled_features(map, t.scaling, cells), out); });
}

Array FittedDeepGp::sample_functions(const Table& table, Index count, Random random,
                                     bool from_prior, ThreadPool& pool) const {
  Array out = checked_array(table.rows(), 1, count);
  const MatchedTable matched(map.schema(), table);
  pool.expect(static_cast<double>(count) * static_cast<double>(table.rows()));
  typed.use([&]<class T>(const TypedDeepGp<T>& t) {
    pool.for_each(count, [&](Index s) {
      const FunctionDraw<T> draw(*t.stack, random.fork(s), from_prior);
      for_tiles(matched, pool, [&](In<double> cells, Index first) {
        const View<T> f = draw.evaluate(scaled_features(map, t.scaling, cells), first);
        for (Index i = 0; i < f.cols; ++i) out[first + i][s] = scale.restore(f[0][i]);
      });
    });
  });
  return out;
}

std::vector<double> FittedDeepGp::row_terms(const MatchedTable& table, std::span<const double> y,
                                            Index draws, ThreadPool& pool) const {
  std::vector<double> out(table.rows());
  const Random random = Random(options.seed).fork(6);
  typed.use([&]<class T>(const TypedDeepGp<T>& t) {
    if (t.stack->hidden().empty()) draws = 1;
    const auto add_tile = [&](In<double> cells, Index first) {
      const View<T> tile = labelled_tile(*this, t, cells, y.subspan(first));
      const std::span<uint64_t> keys = scratch_records<uint64_t>(cells.cols);
      hash_rows(keys.data(), cells);
      for (Index i = 0; i < cells.cols; ++i) keys[i] ^= std::bit_cast<uint64_t>(y[first + i]);
      for (Index draw = 0; draw < draws; ++draw) {
        const ScratchScope scope;
        const View<T> noise =
            scratch<T>(t.stack->noise_rows(), t.stack->recipe().samples * cells.cols);
        fill_keyed_normal(noise, keys, random.fork(draw));
        const View<T> terms = t.stack->row_terms(tile, noise);
        for (Index i = 0; i < cells.cols; ++i)
          out[first + i] += terms[0][i] / static_cast<double>(draws);
      }
    };
    for_tiles(table, pool, add_tile, t.stack->tile_rows());
  });
  return out;
}

std::shared_ptr<Fitted> blank_deep_gp() { return std::make_shared<FittedDeepGp>(); }

DeepGP::DeepGP(const Model& model) : Predictor(model) {
  require_kind<FittedDeepGp>(*fitted_, "a DeepGP");
}

const TrainingSummary& DeepGP::training() const { return as_deep_gp(*fitted_).training; }

Array DeepGP::sample_functions(const Table& rows, Index count, uint64_t seed,
                               const Runtime& runtime) const {
  ThreadPool pool(runtime);
  return as_deep_gp(*fitted_).sample_functions(rows, count, Random(seed), false, pool);
}

std::vector<double> DeepGP::bound(const Table& rows, std::span<const double> target, Index samples,
                                  const Runtime& runtime) const {
  const FittedDeepGp& self = as_deep_gp(*fitted_);
  check_target(target, rows.rows());
  require_between("n_samples", samples, 1, kMaxBoundSamples);
  const double shift = std::log(self.target_deviation()) + kl_divergence() / self.total_weight;
  ThreadPool pool(runtime);
  pool.expect(static_cast<double>(rows.rows()));
  std::vector<double> out =
      self.row_terms(MatchedTable(self.map.schema(), rows), target, samples, pool);
  for (size_t i = 0; i < out.size(); ++i) out[i] = std::isnan(target[i]) ? NAN : out[i] - shift;
  return out;
}

Encoding DeepGP::latent_posterior(const Table& rows, std::span<const double> target,
                                  const Runtime& runtime) const {
  const FittedDeepGp& self = as_deep_gp(*fitted_);
  check_target(target, rows.rows());
  return self.typed.use([&]<class T>(const TypedDeepGp<T>& t) {
    const Index latents = std::ranges::count(t.stack->recipe().hidden, LayerKind::kLatent);
    require(latents > 0, "latent_posterior needs an LV layer, and layers is '", self.options.layers,
            "'");
    Encoding out{{rows.rows(), latents}, {rows.rows(), latents}};
    for_tiles(self, rows, runtime, [&](In<double> cells, Index first) {
      const View<T> tile = labelled_tile(self, t, cells, target.subspan(first));
      Index w = 0;
      for (const auto& layer : t.stack->hidden()) {
        const auto* latent = std::get_if<LatentLayer<T>>(&layer);
        if (latent == nullptr) continue;
        const View<T> q = latent->posterior(tile);
        for (Index i = 0; i < cells.cols; ++i) {
          // Without its target, a row says nothing about w.
          const bool known = !std::isnan(target[first + i]);
          out.mean[first + i][w] = known ? q[0][i] : 0;
          out.variance[first + i][w] = known ? std::pow(q[1][i], 2) : 1;
        }
        ++w;
      }
    });
    return out;
  });
}

}  // namespace askance
