#include "models/members/exact_gp.h"

#include "compute/arithmetic.h"
#include "compute/cholesky.h"

namespace askance {
namespace {

constexpr KernelFamily kFamilies[ExactGp::kParts] = {KernelFamily::kMatern52,
                                                     KernelFamily::kMatern12};
constexpr Index kAdditive = ExactGp::kParts;  // the row after the Matern parts'
constexpr Index kNoise = ExactGp::kParts;
// With more than a few features, most are presumed not to matter.
constexpr double kSparsity = 2;
constexpr double kFewFeatures = 10;
// A lighter row says nothing either, and its noise could overflow.
constexpr double kMinWeight = 1e-6;

std::vector<Index> first_bins(const Bins<double>& bins, Index features) {
  std::vector<Index> first = {0};
  for (Index f = 0; f < features; ++f) first.push_back(first.back() + bins.count(f));
  return first;
}

}  // namespace

ExactGp::ExactGp(Bins<double> bins, Index features)
    : bins_(std::move(bins)),
      features_(features),
      first_bin_(first_bins(bins_, features)),
      log_slopes_(parameters_.add("log_slopes", 1, first_bin_.back())),
      log_scales_(parameters_.add("log_scales", kParts + 1, features)),
      log_amplitudes_(parameters_.add("log_amplitudes", kParts + 1, 1, {.gain = 2})),
      scales_(parameters_.add_prepared(kParts + 1, features)),
      bends_(parameters_.add_prepared(1, first_bin_.back())),
      bin_weights_(parameters_.add_prepared(1, first_bin_.back())),
      priors_(priors()) {}

std::vector<ExactGp::Prior> ExactGp::priors() const {
  const double log_d = std::log(features_);
  const double pull = kSparsity * std::max(0.0, 1 - kFewFeatures / static_cast<double>(features_));
  return {{log_slopes_, 0, 0, 0.7},
          {log_scales_, 0, -0.5 * log_d, 3, pull, 1},
          {log_scales_, 1, std::log(1.5) - 0.5 * log_d, 3, pull, 1},
          {log_scales_, kAdditive, std::log(0.1) - log_d, 3, pull / 2, 2},
          {log_amplitudes_, 0, 0, 3},
          {log_amplitudes_, 1, std::log(0.1), 3},
          {log_amplitudes_, kNoise, std::log(0.1), 3}};
}

void ExactGp::initialise(const Fold<float>* fold) {
  fold_ = fold;
  parameters_.allocate();
  for (const Prior& prior : priors_) fill(parameters_[prior.slot].row(prior.row), prior.centre);
}

double ExactGp::noise_of(double weight) const {
  return amplitude(kNoise) / std::max(weight, kMinWeight) + noise_floor_;
}

void ExactGp::add_noise(View<double> k, const double* weights) const {
  for (Index i = 0; i < k.rows; ++i) k[i][i] += noise_of(weights[i]);
}

// The warp is u + sum_k bend_k share_k, which has slope one outside the bins.
bool ExactGp::prepare(ThreadPool& /*pool*/) {
  Apply<double>{parameters_[scales_], parameters_[log_scales_], Function::kExp}.run();
  for (Index f = 0; f < features_; ++f) {
    for (Index b = first_bin_[f]; b < first_bin_[f + 1]; ++b) {
      parameters_[bends_][0][b] =
          std::expm1(parameters_[log_slopes_][0][b] / 2) * bins_.width(f, b - first_bin_[f]);
      parameters_[bin_weights_][0][b] = parameters_[scales_][kAdditive][f];
    }
  }
  return true;
}

ExactGp::Inputs ExactGp::inputs(In<double> u) const {
  const Inputs in{scratch<double>(first_bin_.back(), u.cols),
                  {scratch<double>(features_, u.cols), scratch<double>(features_, u.cols)},
                  scratch_copy(u.top(features_))};
  const View<double> z = in.warped;
  for (Index f = 0; f < features_; ++f) {
    add_product(z.row(f), parameters_[bends_].col_range(first_bin_[f], bins_.count(f)),
                bins_.shares(own_bins(in.shares, f), f, u[f]));
  }
  for (Index part = 0; part < kParts; ++part)
    AffineRows<double>{in.scaled[part], z, parameters_[scales_][part]}.run();
  return in;
}

ExactGp::Inputs ExactGp::turned(const Inputs& inputs) const {
  const auto turn = [](In<double> matrix) {
    const View<double> out = scratch<double>(matrix.cols, matrix.rows);
    transpose(out, matrix);
    return out;
  };
  const Inputs out{turn(inputs.shares), {turn(inputs.scaled[0]), turn(inputs.scaled[1])}};
  Hadamard<double>{out.shares, out.shares, parameters_[bin_weights_].repeated(out.shares.rows)}
      .run();
  return out;
}

void ExactGp::kernel(View<double> out, const Inputs& rows, const Inputs& columns,
                     Covariance<double>* parts) const {
  multiply(out, rows.shares, columns.shares);
  for (Index part = 0; part < kParts; ++part) {
    const ScratchScope scope;
    const Covariance<double> k =
        parts != nullptr ? parts[part] : Covariance<double>{scratch_like(out), {}};
    covariance<double>(kFamilies[part], k, rows.scaled[part],
                       squared_norms<double>(rows.scaled[part])[0], columns.scaled[part]);
    // At the cusp of Matern 1/2, a distance rounded by 1e-16 would move the value by 1e-8.
    if (parts != nullptr) fill(k.values.diagonal(), 1);
    add(out, k.values, amplitude(part));
  }
}

View<double> ExactGp::matern(In<double> warped, const Points& points) const {
  const Index n = warped.cols;
  const View<double> values = scratch<double>(kParts * n, points.warped.cols);
  const ScratchScope scope;
  // With both factors of lambda on this side, the parts share one pass over the points.
  const View<double> stretched = scratch<double>(kParts * n, features_);
  const View<double> norms = scratch_zeros<double>(1, kParts * n);
  for (Index part = 0; part < kParts; ++part) {
    const View<double> own = stretched.row_range(part * n, n);
    const In<double> scales = parameters_[scales_].row(part).repeated(n);
    transpose(own, warped);
    Hadamard<double>{own, own, scales}.run();
    AddRowDots<double>{norms[0] + part * n, own, own}.run();
    Hadamard<double>{own, own, scales}.run();
  }
  multiply(values, stretched, points.warped);
  for (Index part = 0; part < kParts; ++part) {
    RadialProfile<double>{
        values.row_range(part * n, n), {}, norms[0] + part * n, points.norms[part], kFamilies[part]}
        .run();
  }
  Combine<double>{values.top(n), values.row_range(n, n), amplitude(1), amplitude(0)}.run();
  return values.top(n);
}

View<double> ExactGp::prior_variance(const Inputs& inputs) const {
  const View<double> out = scratch_filled<double>(1, inputs.shares.cols, matern_variance());
  const View<double> squares = scratch_like(inputs.shares);
  Hadamard<double>{squares, inputs.shares, inputs.shares}.run();
  add_product(out, parameters_[bin_weights_], squares);
  return out;
}

double ExactGp::accumulate(const Tile& tile, const Tensors<double>& gradient) const {
  const Index n = tile.size();
  const double share = 1 / static_cast<double>(n);
  const View<double> rows = widened<float>(fold_->gather(tile.rows));
  const Inputs in = inputs(rows);
  const Inputs by_row = turned(in);
  Covariance<double> parts[kParts];
  for (Index part = 0; part < kParts; ++part)
    parts[part] = scratch_covariance<double>(kFamilies[part], n, n);
  const View<double> k = scratch<double>(n, n);
  const View<double> inverse = scratch_like(k);
  kernel(k, by_row, in, parts);
  const double* weights = rows[features_ + 1];
  add_noise(k, weights);
  if (!invert_cholesky(inverse, k)) return NAN;
  const View<double> whitened = scratch_zeros<double>(1, n);
  const View<double> alpha = scratch_like(whitened);
  AddRowDots<double>{whitened[0], inverse, rows.row(features_).repeated(n)}.run();
  multiply(alpha, whitened, lower(inverse));
  const double value = -0.5 * share * (dot<double>(whitened, whitened) + log_determinant(inverse));

  const View<double> d_k = k;
  multiply_symmetric(d_k, lower_transposed(inverse), lower(inverse), -0.5 * share);
  add_product(d_k, transposed(alpha), alpha, 0.5 * share);
  for (Index i = 0; i < n; ++i) {
    gradient[log_amplitudes_][kNoise][0] +=
        amplitude(kNoise) * d_k[i][i] / std::max(weights[i], kMinWeight);
  }
  const View<double> d_z = scratch_zeros<double>(n, features_);
  for (Index part = 0; part < kParts; ++part) {
    const View<double> d_part = inverse;
    const View<double> d_scaled = scratch_zeros<double>(n, features_);
    Combine<double>{d_part, d_k, amplitude(part)}.run();
    gradient[log_amplitudes_][part][0] += dot<double>(d_part, parts[part].values);
    covariance_adjoint<double>(kFamilies[part], parts[part], d_part, by_row.scaled[part],
                               in.scaled[part], d_scaled, {}, by_row.scaled[part]);
    ColumnDots<double>{gradient[log_scales_][part], d_scaled, by_row.scaled[part], 2, true}.run();
    Hadamard<double>{d_z, d_scaled, parameters_[scales_].row(part).repeated(n), 2, true}.run();
  }
  const View<double> d_warped = scratch<double>(features_, n);
  const View<double> pulled = scratch_like(in.shares);
  transpose(d_warped, d_z);
  multiply(pulled, in.shares, d_k);
  for (Index f = 0; f < features_; ++f) {
    const View<double> shares = own_bins(in.shares, f);
    gradient[log_scales_][kAdditive][f] +=
        parameters_[scales_][kAdditive][f] * dot<double>(own_bins(pulled, f), shares);
    for (Index b = 0; b < shares.rows; ++b) {
      const double length = parameters_[bends_][0][first_bin_[f] + b] + bins_.width(f, b);
      AddRowDots<double>{gradient[log_slopes_][0] + first_bin_[f] + b, shares.row(b),
                         d_warped.row(f), length / 2}
          .run();
    }
  }
  return value;
}

double ExactGp::finish(ThreadPool& /*pool*/, const Tensors<double>& gradient) {
  const double weight = 1 / static_cast<double>(rows());
  double value = 0;
  for (const auto& [slot, row, centre, deviation, pull, knee] : priors_) {
    for (Index c = 0; c < slot.cols; ++c) {
      const double offset = parameters_[slot][row][c] - centre;
      const double z = offset / deviation;
      value -= weight * (z * z / 2 + pull * std::log1p(std::exp(offset + knee)));
      gradient[slot][row][c] -= weight * (z / deviation + pull / (1 + std::exp(-offset - knee)));
    }
  }
  return value;
}

std::vector<double> ExactGp::relevances(In<double> u) const {
  const ScratchScope scope;
  const Inputs in = inputs(u);
  const auto n = static_cast<double>(u.cols);
  std::vector<double> out(features_);
  for (Index f = 0; f < features_; ++f) {
    out[f] = parameters_[scales_][kAdditive][f] *
             dot<double>(own_bins(in.shares, f), own_bins(in.shares, f)) / n;
    for (Index part = 0; part < kParts; ++part) {
      const View<double> z = in.scaled[part].row(f);
      const double variance =
          std::max(dot<double>(z, z) / n - std::pow(dot<double>(z) / n, 2), 0.0);
      out[f] += amplitude(part) * variance / (1 + variance);
    }
    out[f] = std::sqrt(out[f]);
  }
  return out;
}

}  // namespace askance
