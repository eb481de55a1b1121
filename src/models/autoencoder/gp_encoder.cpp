#include "models/autoencoder/gp_encoder.h"

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/latent_rows.h"
#include "compute/product.h"
#include "gp/kmeans.h"
#include "gp/principal_axes.h"

namespace askance {
namespace {

constexpr double kStartingNoise = 0.01;
constexpr double kStartingWidth = 0.5;  // of the median distance from rows to inducing points
constexpr double kGeometryGain = 0.1;
// V may move this much further than the lengthscale, in logarithms.
constexpr double kNoiseSlack = 5;

Learning leashed(double gain, double leash) {
  return {.gain = gain, .decay = leash > 0 ? 1 / leash : 0, .anchored = true};
}

template <class T>
struct Trace {
  typename Kernel<T>::Trace kernel;
  View<T> whitened;  // L_d^-1 k for each d, stacked
  View<T> slopes;    // of the deviation by e
};

double median_distance(In<float> centres, In<float> rows) {
  const ScratchScope scope;
  const View<float> squares = scratch_filled<float>(centres.rows, rows.cols, INFINITY);
  std::vector<float> all;
  for (Index m = 0; m < centres.rows; ++m) {
    KeepNearer<float>{squares[m], rows, centres[m]}.run();
    std::ranges::copy_if(squares.span(m), std::back_inserter(all),
                         [](float square) { return square > 0; });
  }
  if (all.empty()) return 1;
  std::nth_element(all.begin(), all.begin() + std::ssize(all) / 2, all.end());
  return std::sqrt(all[all.size() / 2]);
}

}  // namespace

template <class T>
GpEncoder<T>::GpEncoder(Parameters<T>& parameters, const GpEncoderShape& shape)
    : p_(parameters),
      shape_(shape),
      kernel_(parameters, "encoder.",
              {shape.points, shape.features, shape.family,
               shape.ard || shape.family == KernelFamily::kAdditive,
               leashed(kGeometryGain, shape.leash), leashed(kGeometryGain, shape.leash)}),
      targets_(parameters.add("encoder.targets", shape.latents, size())),
      log_noise_(parameters.add("encoder.log_noise", shape.latents, size(),
                                leashed(1, kNoiseSlack * shape.leash))),
      log_amplitude_(
          parameters.add("encoder.log_amplitude", 1, 1, leashed(1, kNoiseSlack * shape.leash))),
      inverses_(parameters.add_prepared(shape.latents * size(), size())),
      wide_inverses_(parameters.add_wide_prepared(shape.latents * size(), size())),
      alpha_(parameters.add_prepared(shape.latents, size())),
      noise_(parameters.add_prepared(shape.latents, size())),
      gram_sum_(parameters.add_sum(size(), size())) {}

// U from k-means, and Y from the principal components of U. Where there are fewer distinct rows
// than points, centres repeat, which only lowers their noise.
template <class T>
void GpEncoder<T>::initialise(In<float> sample, Random random, ThreadPool& pool) {
  const ScratchScope scope;
  const Clusters clusters = kmeans(sample, size(), 10, random.fork(0), pool);
  const View<float> centred = scratch<float>(sample.rows, size());
  for (Index m = 0; m < size(); ++m) {
    const View<float> centre = clusters.centres.row(m % clusters.centres.rows);
    std::copy_n(centre[0], centre.cols, kernel_.points()[m]);
    transpose(centred.col_range(m, 1), centre);
  }
  const View<float> shifts = scratch_zeros<float>(1, centred.rows);
  AddRowDots<float>{shifts[0], centred, {}, -1 / static_cast<float>(size())}.run();
  AffineRows<float>{centred, centred, nullptr, shifts[0]}.run();
  const PrincipalAxes principal = principal_axes(centred, shape_.latents);
  const View<double> scores = scratch<double>(principal.axes.rows, size());
  multiply<double>(scores, principal.axes, widened<float>(centred));
  for (Index d = 0; d < scores.rows; ++d)
    rescale(scores.row(d), 1 / std::sqrt(principal.variances[d]));
  fill_normal(p_[targets_], random.fork(1), 0.1);
  Narrow<T>{p_[targets_].top(scores.rows), scores}.run();
  fill(p_[log_noise_], static_cast<T>(std::log(kStartingNoise)));

  const In<float> rows = sample.left(std::min<Index>(sample.cols, 1000));
  if (shape_.family != KernelFamily::kAdditive) {
    return fill(kernel_.log_lengths(),
                static_cast<T>(std::log(kStartingWidth * median_distance(clusters.centres, rows))));
  }
  for (Index f = 0; f < rows.rows; ++f) {
    const double variance = dot<float>(rows.row(f), rows.row(f)) / static_cast<double>(rows.cols);
    kernel_.log_lengths()[0][f] = static_cast<T>(variance > 1e-12 ? 0.5 * std::log(variance) : 0);
  }
}

template <class T>
void GpEncoder<T>::solve(Index d, View<double> row) const {
  const View<double> inverse = wide_inverse_factor(d);
  const View<double> half = scratch_zeros<double>(1, size());
  AddRowDots<double>{half[0], inverse, row.repeated(size())}.run();
  multiply(row, half, lower(inverse));
}

template <class T>
bool GpEncoder<T>::prepare(ThreadPool& pool) {
  kernel_.prepare(pool);
  std::atomic<bool> factored = true;
  pool.for_each(shape_.latents, [&](Index d) {
    const View<T> noise = p_[noise_].row(d);
    const T shift = -log_amplitude();
    AffineRows<T>{noise, p_[log_noise_].row(d), nullptr, &shift}.run();
    Apply<T>{noise, noise, Function::kExp}.run();
    const View<double> g = scratch_copy(kernel_.gram());
    for (Index m = 0; m < size(); ++m) g[m][m] += noise[0][m] + shape_.jitter;
    if (!invert_cholesky(wide_inverse_factor(d), g)) {
      factored = false;
      return;
    }
    Narrow<T>{inverse_factor(d), wide_inverse_factor(d)}.run();
    const View<double> alpha = widened<T>(p_[targets_].row(d));
    solve(d, alpha);
    Narrow<T>{p_[alpha_].row(d), alpha}.run();
  });
  return factored;
}

template <class T>
typename GpEncoder<T>::Pass GpEncoder<T>::forward(In<T> x) const {
  const Posterior<T> q{scratch<T>(shape_.latents, x.cols), scratch<T>(shape_.latents, x.cols)};
  Trace<T>& trace = scratch_records<Trace<T>>(1)[0];
  trace = {kernel_.forward(x), scratch<T>(shape_.latents * size(), x.cols), scratch_like(q.mean)};
  const View<T> k = trace.kernel.k.values;
  multiply(q.mean, p_[alpha_], k);
  for (Index d = 0; d < shape_.latents; ++d) {
    const View<T> whitened = trace.whitened.row_range(d * size(), size());
    multiply(whitened, lower(inverse_factor(d)), k);
    ColumnDots<T>{q.deviation[d], whitened, whitened}.run();
  }
  FlooredRoot<T>{q.deviation, trace.slopes, std::exp(log_amplitude()),
                 1,           -1,           static_cast<T>(shape_.variance_floor)}
      .run();
  return {q, &trace};
}

// Until `finish`, the gradient of Y holds sum_rows d_mean k, and that of log V the diagonal of d_G.
template <class T>
void GpEncoder<T>::backward(const Pass& pass, Posterior<T> adjoint,
                            const Tensors<T>& gradient) const {
  const auto& trace = *static_cast<const Trace<T>*>(pass.trace);
  const View<T> k = trace.kernel.k.values;
  gradient[log_amplitude_][0][0] +=
      static_cast<T>(0.5 * dot<T>(adjoint.deviation, pass.q.deviation));
  const View<T> d_e = adjoint.deviation;
  Hadamard<T>{d_e, d_e, trace.slopes}.run();
  add_product(gradient[targets_], adjoint.mean, transposed(k));
  const View<T> d_k = scratch_like(k);
  multiply(d_k, transposed(p_[alpha_]), adjoint.mean);
  // Several dimensions side by side make one product that is deep enough to run at full speed.
  const Index group = std::clamp<Index>(128 / k.cols, 1, shape_.latents);
  const View<T> solved = scratch<T>(size(), group * k.cols);
  const View<T> weighted = scratch_like(solved);
  for (Index d = 0; d < shape_.latents; ++d) {
    const Index first = d % group * k.cols;
    const View<T> b = solved.col_range(first, k.cols);
    const View<T> weighted_b = weighted.col_range(first, k.cols);
    multiply(b, lower_transposed(inverse_factor(d)), trace.whitened.row_range(d * size(), size()));
    WeighColumns<T>{weighted_b, d_k, gradient[log_noise_][d], b, d_e[d], -1}.run();
    if ((d + 1) % group != 0 && d + 1 < shape_.latents) continue;
    add_lower_product(gradient[gram_sum_], weighted.left(first + k.cols),
                      transposed(solved.left(first + k.cols)), -1);
  }
  kernel_.backward_to_parameters(trace.kernel, d_k, gradient);
}

template <class T>
void GpEncoder<T>::finish(ThreadPool& pool, const Tensors<T>& gradient) const {
  const ScratchScope scope;
  const View<T> d_targets = gradient[targets_];
  const View<T> d_noise = gradient[log_noise_];
  pool.for_each(shape_.latents, [&](Index d) {
    const View<double> row = widened<T>(d_targets.row(d));
    solve(d, row);
    Narrow<T>{d_targets.row(d), row}.run();
  });
  Hadamard<T>{d_noise, d_targets, p_[alpha_], -1, true}.run();
  Hadamard<T>{d_noise, d_noise, p_[noise_]}.run();
  gradient[log_amplitude_][0][0] -= static_cast<T>(dot<T>(d_noise));
  const View<T> d_gram = gradient[gram_sum_];
  add_lower_product(d_gram, transposed(d_targets), p_[alpha_], -0.5);
  add_lower_product(d_gram, transposed(p_[alpha_]), d_targets, -0.5);
  MirrorLower<T>{d_gram}.run();
  kernel_.finish_narrow(pool, d_gram, gradient);
}

// 1 - e is taken in double: in float it would tie for all rows beyond a modest distance.
template <class T>
void GpEncoder<T>::mean_variance(In<T> x, double* out) const {
  const View<T> k = kernel_.forward(x).k.values;
  const View<T> whitened = scratch_like(k);
  const View<T> explained = scratch_zeros<T>(1, x.cols);
  for (Index d = 0; d < shape_.latents; ++d) {
    multiply(whitened, lower(inverse_factor(d)), k);
    ColumnDots<T>{explained[0], whitened, whitened, 1 / static_cast<T>(shape_.latents), true}.run();
  }
  const double amplitude = std::exp(double{log_amplitude()});
  for (Index i = 0; i < x.cols; ++i)
    out[i] = amplitude * std::max(1 - double{explained[0][i]}, shape_.variance_floor);
}

// Eq. 6: an equal mixture of N(y_m, diag v_m).
template <class T>
void GpEncoder<T>::sample_aggregate(View<T> latents, Random random, Index first) const {
  for (Index i = 0; i < latents.cols; ++i) {
    Random draws = random.fork(first + i);
    const Index m = draws.below(size());
    for (Index d = 0; d < latents.rows; ++d) {
      latents[d][i] =
          static_cast<T>(p_[targets_][d][m] + std::exp(p_[log_noise_][d][m] / 2) * draws.normal());
    }
  }
}

template class GpEncoder<float>;
template class GpEncoder<double>;

}  // namespace askance
