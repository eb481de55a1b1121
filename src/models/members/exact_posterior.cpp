#include "models/members/exact_posterior.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "compute/cholesky.h"
#include "compute/product.h"
#include "compute/require.h"
#include "compute/shepard_rows.h"

namespace askance {
namespace {

constexpr Index kBand = 48;
// A tile's kernel values for so many points stay in the second cache.
constexpr Index kPointsAtOnce = 512;
// Of the noise. A smaller variance is lost in it, and in rounding.
constexpr double kLeastVariance = 1e-4;

// L^-1
Matrix<double> inverse_factor(const ExactGp& gp, const ExactGp::Inputs& in,
                              const ExactGp::Inputs& by_row, const double* weights,
                              ThreadPool& pool) {
  const Index n = in.warped.cols;
  const Matrix<double> k(n, n);
  pool.for_ranges(n, kBand, [&](Index first, Index count) {
    const auto band = [&](View<double> all) { return all.row_range(first, count); };
    const auto rest = [&](View<double> all) { return all.col_range(first, n - first); };
    gp.kernel(rest(band(k)),
              {band(by_row.shares), {band(by_row.scaled[0]), band(by_row.scaled[1])}},
              {rest(in.shares), {rest(in.scaled[0]), rest(in.scaled[1])}});
  });
  gp.add_noise(k, weights);
  Matrix<double> inverse(n, n);
  require(invert_cholesky(inverse, k), "the exact GP's covariance is not positive definite");
  return inverse;
}

}  // namespace

ExactPosterior::ExactPosterior(const ExactGp& gp, In<double> rows, bool interpolates,
                               ThreadPool& pool)
    : gp_(&gp), norms_(ExactGp::kParts, rows.cols), alpha_(1, rows.cols) {
  const ScratchScope scope;
  const Index n = rows.cols;
  const double* weights = rows[rows.rows - 1];
  const ExactGp::Inputs in = gp.inputs(rows);
  const ExactGp::Inputs by_row = gp.turned(in);
  warped_ = Matrix<double>(in.warped);
  for (Index part = 0; part < ExactGp::kParts; ++part)
    ColumnDots<double>{norms_[part], in.scaled[part], in.scaled[part]}.run();

  const Matrix<double> inverse = inverse_factor(gp, in, by_row, weights, pool);
  const View<double> whitened = scratch_zeros<double>(1, n);
  AddRowDots<double>{whitened[0], inverse, rows.row(rows.rows - 2).repeated(n)}.run();
  multiply<double>(alpha_, whitened, lower(inverse));
  bin_effects_ = Matrix<double>(1, in.shares.rows);
  multiply<double>(bin_effects_, alpha_, by_row.shares);
  if (!interpolates) {
    shares_ = Matrix<double>(in.shares.rows, n);
    inverse_ = Matrix<double>(n, n);
    transpose<double>(shares_, by_row.shares);
    transpose<double>(inverse_, inverse);
    return;
  }
  const View<double> left_out = scratch<double>(1, n);
  ColumnDots<double>{left_out[0], inverse, inverse}.run();
  for (Index i = 0; i < n; ++i) {
    left_out[0][i] =
        std::max(1 / left_out[0][i] - gp.noise_of(weights[i]), kLeastVariance * gp.noise());
  }
  fit_variances(left_out.span(), pool);
}

void ExactPosterior::fit_variances(std::span<const double> left_out, ThreadPool& pool) {
  const Index n = warped_.cols;
  residuals_ = Matrix<double>(1, n);
  std::vector<double> isolations(n);
  pool.for_ranges(n, kBand, [&](Index first, Index count) {
    std::ranges::transform(sums(warped_.col_range(first, count), first).span(kWeights),
                           &isolations[first], [](double weights) { return -std::log(weights); });
  });
  const double centre =
      std::accumulate(isolations.begin(), isolations.end(), 0.0) / static_cast<double>(n);
  double spread = 1;  // a ridge, for rows that are all as isolated
  double along = 0;
  for (Index i = 0; i < n; ++i) {
    spread += std::pow(isolations[i] - centre, 2);
    along += (isolations[i] - centre) * std::log(left_out[i]);
  }
  // At the most, the variance falls as the inverse of the number of near rows.
  slope_ = std::clamp(along / spread, 0.0, 1.0);
  for (Index i = 0; i < n; ++i) residuals_[0][i] = std::log(left_out[i]) - slope_ * isolations[i];
  std::ranges::sort(isolations);
  usual_isolation_ = isolations[n - 1 - n / 100];
}

View<double> ExactPosterior::sums(In<double> warped, std::optional<Index> first) const {
  const View<double> out = scratch_zeros<double>(kSums, warped.cols);
  for (Index done = 0; done < warped_.cols; done += kPointsAtOnce) {
    const ScratchScope scope;
    const Index count = std::min(kPointsAtOnce, warped_.cols - done);
    const View<double> k =
        gp_->matern(warped, {warped_.col_range(done, count), norms_.col_range(done, count)});
    AddRowDots<double>{out[kMean], k, alpha_.col_range(done, count).repeated(k.rows)}.run();
    for (Index i = 0; first && i < k.rows; ++i) {
      if (const Index own = *first + i - done; own >= 0 && own < count) k[i][own] = -INFINITY;
    }
    if (residuals_)
      ShepardSums<double>{out[kWeights], out[kResiduals], k, residuals_[0] + done, top()}.run();
  }
  return out;
}

// Beyond the isolation of the rows themselves it rises to the prior's, which it reaches where the
// kernel sees none of them.
double ExactPosterior::interpolated_variance(double weights, double residuals) const {
  const double isolation = -std::log(weights);
  const double total = 4 * std::log(top()) - std::log(warped_.cols);
  const double beyond = std::clamp(
      (isolation - usual_isolation_) / std::max(total - usual_isolation_, 1e-6), 0.0, 1.0);
  const double near = slope_ * std::min(isolation, usual_isolation_) + residuals / weights;
  const double far = std::max(near, std::log(gp_->matern_variance()));
  const double rising = near + slope_ * std::max(isolation - usual_isolation_, 0.0);
  return std::exp(std::lerp(std::min(rising, far), far, beyond));
}

void ExactPosterior::exact_variances(View<double> out, const ExactGp::Inputs& inputs) const {
  const View<double> k = gp_->matern(inputs.warped, {warped_, norms_});
  const View<double> whitened = scratch_like(k);
  add_product<double>(k, transposed(inputs.shares), shares_);
  multiply<double>(whitened, k, {inverse_, false, Shape::kUpper});
  copy(out, gp_->prior_variance(inputs));
  AddRowDots<double>{out[0], whitened, whitened, -1}.run();
  for (double& variance : out.span()) variance = std::max(variance, 0.0);
}

View<double> ExactPosterior::predict(In<double> u) const {
  const View<double> out = scratch<double>(2, u.cols);
  const ScratchScope scope;
  const ExactGp::Inputs in = gp_->inputs(u);
  const View<double> own = sums(in.warped);
  copy(out.row(0), own.row(kMean));
  add_product<double>(out.row(0), bin_effects_, in.shares);
  if (inverse_) exact_variances(out.row(1), in);
  for (Index i = 0; residuals_ && i < u.cols; ++i)
    out[1][i] = interpolated_variance(own[kWeights][i], own[kResiduals][i]);
  return out;
}

}  // namespace askance
