#include "models/autoencoder/variational_autoencoder.h"

#include "compute/latent_rows.h"
#include "models/autoencoder/gp_encoder.h"
#include "models/autoencoder/network_encoder.h"
#include "train/keyed_noise.h"

namespace askance {
namespace {

// For each feature. Zhao, Song and Ermon weight the discrepancy by 1,000 on 784 pixels; that weight
// on a narrow table would drown the likelihood.
constexpr double kDiscrepancyWeight = 1000.0 / 784;
// Each tile reads all the parameters and adds to their gradient. Beyond this many, both leave the
// cache, so tiles are larger and share their products instead.
constexpr Index kCachedParameters = Index{1} << 17;

template <class T>
std::unique_ptr<Encoder<T>> make_encoder(Parameters<T>& parameters, AutoencoderKind kind,
                                         const AutoencoderOptions& options, const FeatureMap& map,
                                         const AutoencoderNumerics& numerics) {
  if (kind != AutoencoderKind::kGpVae) {
    return std::make_unique<NetworkEncoder<T>>(parameters, map.features(), options.hidden,
                                               options.latent_dim, numerics.min_network_deviation);
  }
  return std::make_unique<GpEncoder<T>>(
      parameters, GpEncoderShape{.points = std::min(options.n_inducing, map.schema().rows()),
                                 .features = map.features(),
                                 .latents = options.latent_dim,
                                 .family = static_cast<KernelFamily>(options.kernel),
                                 .ard = options.ard,
                                 .leash = options.leash.value_or(0),
                                 .jitter = numerics.jitter,
                                 .variance_floor = numerics.latent_variance_floor});
}

// InfoVAE's penalty: minus the weighted squared maximum mean discrepancy between the batch's
// latents and as many draws from the prior, under exp(-|z - z'|^2 / 2D). Adds its derivative to
// d_z.
template <class T>
double discrepancy_term(In<T> z, View<T> d_z, Index features, Random random) {
  const Index n = z.cols;
  const T shrink = 1 / std::sqrt(static_cast<T>(z.rows));
  const View<T> both = scratch<T>(z.rows, 2 * n);
  copy(both.left(n), z);
  FillNormal<T>{both.col_range(n, n), random}.run();
  rescale(both, shrink);
  const View<T> points = scratch<T>(2 * n, z.rows);
  transpose(points, both);
  const Covariance<T> k = scratch_covariance<T>(KernelFamily::kRbf, 2 * n, 2 * n);
  covariance<T>(KernelFamily::kRbf, k, points, squared_norms<T>(points)[0], both);
  const auto weight = static_cast<T>(kDiscrepancyWeight * static_cast<double>(features) /
                                     static_cast<double>(n * n));
  const View<T> d_k = scratch_filled<T>(2 * n, 2 * n, weight);
  fill(d_k.top(n).left(n), -weight);
  fill(d_k.row_range(n, n).col_range(n, n), -weight);
  const double value = dot<T>(d_k, k.values);
  const View<T> d_both = scratch_zeros<T>(z.rows, 2 * n);
  covariance_adjoint<T>(KernelFamily::kRbf, k, d_k, points, both, scratch_zeros<T>(2 * n, z.rows),
                        d_both);
  add(d_z, d_both.left(n), 2 * shrink);
  return value;
}

}  // namespace

template <class T>
VariationalAutoencoder<T>::VariationalAutoencoder(AutoencoderKind kind,
                                                  const AutoencoderOptions& options,
                                                  const FeatureMap& map, const Scaling<T>& scaling,
                                                  const AutoencoderNumerics& numerics)
    : kind_(kind),
      latents_(options.latent_dim),
      batch_(options.batch_size),
      proposals_(numerics.proposals),
      likelihood_(map.schema(), scaling,
                  {.all_bernoulli = options.likelihood == Likelihood::kBernoulli,
                   .variance_floor = numerics.column_variance_floor,
                   .max_classes = numerics.max_classes}),
      encoder_(make_encoder(parameters_, kind, options, map, numerics)),
      decoder_(parameters_, "decoder.",
               {options.latent_dim, options.hidden, likelihood_.outputs()}) {}

template <class T>
void VariationalAutoencoder<T>::initialise(In<float> sample, Random random, ThreadPool& pool) {
  parameters_.allocate();
  encoder_->initialise(sample, random.fork(0), pool);
  decoder_.initialise(random.fork(1), 2, 0.01);
}

template <class T>
void VariationalAutoencoder<T>::continue_from(const VariationalAutoencoder& earlier) {
  parameters_.allocate();
  copy(parameters_.learned(), earlier.parameters_.learned());
}

template <class T>
void VariationalAutoencoder<T>::set_rows(RowStore<T> features, RowStore<T> observations) {
  features_ = std::move(features);
  observations_ = std::move(observations);
}

// The discrepancy couples the rows of a tile, so InfoVAE's tile is the batch, up to a size at which
// its square still fits in cache.
template <class T>
Index VariationalAutoencoder<T>::tile_rows() const {
  if (kind_ == AutoencoderKind::kInfoVae) return 256;
  return batch_ > 128 || parameters_.learned().cols > kCachedParameters ? 64 : 32;
}

template <class T>
double VariationalAutoencoder<T>::accumulate(const Tile& tile, const Tensors<T>& gradient) const {
  const Index n = tile.size();
  const T share = 1 / static_cast<T>(tile.batch);
  const LogRatio penalty =
      kind_ == AutoencoderKind::kInfoVae ? LogRatio::kNone : LogRatio::kExpected;
  const View<T> x = features_.gather(tile.rows);
  const View<T> noise = scratch<T>(latents_, n);
  const View<T> z = scratch<T>(latents_, n);
  const View<T> bound = scratch_zeros<T>(1, n);
  FillNormal<T>{noise, tile.random, tile.position}.run();

  const auto pass = encoder_->forward(x);
  LatentDraw<T>{z, bound[0], pass.q.mean, pass.q.deviation, noise, penalty}.run();
  const auto decoded = decoder_.forward(z, {}, tile.pool);
  likelihood_.evaluate(decoded.output,
                       observations_.rows() > 0 ? observations_.gather(tile.rows) : x, bound[0]);
  double value = share * dot<T>(bound);

  rescale(decoded.output, share);
  const View<T> d_z = decoder_.backward(decoded, decoded.output, gradient);
  if (kind_ == AutoencoderKind::kInfoVae) {
    const View<T> pull = scratch_zeros<T>(latents_, n);
    const T part = share * static_cast<T>(n);
    value += part * discrepancy_term<T>(z, pull, x.rows, tile.random.fork(-1 - tile.position));
    add(d_z, pull, part);
  }
  const Posterior<T> d_q{scratch_zeros<T>(latents_, n), scratch_zeros<T>(latents_, n)};
  LatentDrawAdjoint<T>{d_q.mean,    d_q.deviation,    d_z,   scratch_filled<T>(1, n, share)[0],
                       pass.q.mean, pass.q.deviation, noise, penalty}
      .run();
  encoder_->backward(pass, d_q, gradient);
  return value;
}

template <class T>
double VariationalAutoencoder<T>::finish(ThreadPool& pool, const Tensors<T>& gradient) {
  encoder_->finish(pool, gradient);
  return 0;
}

template <class T>
View<double> VariationalAutoencoder<T>::bound(In<T> features, In<T> observations,
                                              std::span<const uint64_t> keys, Index draws,
                                              Random random) const {
  const View<double> mean = scratch_zeros<double>(1, features.cols);
  const Posterior<T> q = encoder_->forward(features).q;
  for (Index draw = 0; draw < draws; ++draw) {
    const ScratchScope scope;
    const View<T> noise = scratch_like(q.mean);
    const View<T> z = scratch_like(q.mean);
    const View<T> terms = scratch_zeros<T>(1, features.cols);
    fill_keyed_normal(noise, keys, random.fork(draw));
    LatentDraw<T>{z, terms[0], q.mean, q.deviation, noise, LogRatio::kExpected}.run();
    likelihood_.evaluate(decode(z), observations, terms[0]);
    Widen<T>{mean, terms, 1 / static_cast<double>(draws), 1}.run();
  }
  return mean;
}

// A GP encoder's q(z | x) can be far narrower than the posterior, and draws from it alone would
// miss most of the mass. So they take turns among proposals whose widths go from q's to the
// prior's, and each is weighted by the whole mixture.
template <class T>
View<T> VariationalAutoencoder<T>::log_likelihood(In<T> features, In<T> observations, Index samples,
                                                  Random random) const {
  const Index n = features.cols;
  const Posterior<T> q = encoder_->forward(features).q;
  const View<T> draws = scratch<T>(samples, latents_);
  FillNormal<T>{draws, random}.run();
  const Index proposals = std::min(proposals_, samples);
  const View<T> deviations = scratch<T>(proposals * latents_, n);
  const View<T> log_peaks = scratch<T>(proposals, n);  // of each density times its number of draws
  for (Index p = 0; p < proposals; ++p) {
    fill(log_peaks.row(p), std::log(static_cast<T>(ceil_div(samples - p, proposals))));
    const View<T> widths = deviations.row_range(p * latents_, latents_);
    Apply<T>{widths, q.deviation, Function::kLog}.run();
    rescale(widths, 1 - static_cast<T>(p) / static_cast<T>(proposals_ - 1));
    ColumnDots<T>{log_peaks[p], widths, {}, -1, true}.run();
    Apply<T>{widths, widths, Function::kExp}.run();
  }
  const View<T> log_weights = scratch<T>(samples, n);
  for (Index s = 0; s < samples; ++s) {
    const ScratchScope scope;
    const View<T> z = scratch<T>(latents_, n);
    AffineRows<T>{z, deviations.row_range(s % proposals * latents_, latents_), draws[s]}.run();
    const View<T> log_densities = scratch_copy(log_peaks);
    for (Index r = 0; r < deviations.rows; ++r) {
      for (Index i = 0; i < n; ++i) {
        const T standard = z[r % latents_][i] / deviations[r][i];
        log_densities[r / latents_][i] -= standard * standard / 2;
      }
    }
    add(z, q.mean);
    SoftmaxColumns<T>{log_densities, log_weights[s]}.run();
    rescale(log_weights.row(s), -1);
    ColumnDots<T>{log_weights[s], z, z, -0.5, true}.run();
    likelihood_.evaluate(decode(z), observations, log_weights[s]);
  }
  const View<T> out = scratch<T>(1, n);
  SoftmaxColumns<T>{log_weights, out[0]}.run();
  return out;
}

template class VariationalAutoencoder<float>;
template class VariationalAutoencoder<double>;

}  // namespace askance
