#pragma once

#include "gp/covariance.h"
#include "models/members/bins.h"
#include "models/members/member.h"
#include "train/objective.h"

namespace askance {

// An exact GP, trained on its marginal likelihood. Each feature has a learned monotone warp z_j,
// piecewise linear over its bins, and the kernel is
//   s_1 Matern52(lambda_1 z) + s_2 Matern12(lambda_2 z) + sum_j a_j shares_j . shares_j' + noise.
// A batch is one tile: the likelihood of its rows together. With alpha = K^-1 y,
//   d_K = (alpha alpha' - K^-1) / 2.
// Priors on the logarithms keep a small table from being overfitted.
class ExactGp final : public Objective<double> {
 public:
  static constexpr Index kParts = 2;

  // Rows as the kernel sees them.
  struct Inputs {
    View<double> shares;          // (all bins, n)
    View<double> scaled[kParts];  // lambda z, (features, n)
    View<double> warped = {};     // z
  };

  // Rows as the second argument of `matern`.
  struct Points {
    View<double> warped;  // (features, n)
    View<double> norms;   // |lambda z|^2, (parts, n)
  };

  ExactGp(Bins<double> bins, Index features);

  // Sets the parameters to their priors' centres. The fold must outlive training.
  void initialise(const Fold<float>* fold);
  Bins<double>& bins() { return bins_; }
  double& noise_floor() { return noise_floor_; }
  Index features() const { return features_; }

  // These two use scratch memory.
  Inputs inputs(In<double> u) const;
  // (n, .) forms of the inputs, as the first argument of the kernel. The shares carry their a_j.
  Inputs turned(const Inputs& inputs) const;
  // k(rows, columns) without the noise. If the two are the same, `parts` may be given, and receives
  // each Matern part.
  void kernel(View<double> out, const Inputs& rows, const Inputs& columns,
              Covariance<double>* parts = nullptr) const;
  // The two Matern parts alone, (columns of `warped`, points), in scratch memory. Its vector lanes
  // are the points, so one row costs no more than its share of many.
  View<double> matern(In<double> warped, const Points& points) const;
  double matern_variance() const { return amplitude(0) + amplitude(1); }
  // k(x, x) without the noise, as one row in scratch memory
  View<double> prior_variance(const Inputs& inputs) const;
  // Of a row whose weight is one. A row's own noise is this over its weight.
  double noise() const { return amplitude(kParts) + noise_floor_; }
  double noise_of(double weight) const;
  void add_noise(View<double> k, const double* weights) const;
  // How much the function varies along each feature, over the rows of `u`.
  std::vector<double> relevances(In<double> u) const;

  Parameters<double>& parameters() override { return parameters_; }
  Index rows() const override { return std::ssize(fold_->training); }
  Index tile_rows() const override { return rows(); }
  bool prepare(ThreadPool& pool) override;
  double accumulate(const Tile& tile, const Tensors<double>& gradient) const override;
  double finish(ThreadPool& pool, const Tensors<double>& gradient) override;

 private:
  // Normal on a logarithm, with a further downward pull that fades `knee` below the centre.
  struct Prior {
    Slot slot;
    Index row;
    double centre;
    double deviation;
    double pull = 0;
    double knee = 0;
  };

  std::vector<Prior> priors() const;
  View<double> own_bins(View<double> all, Index f) const {
    return all.row_range(first_bin_[f], bins_.count(f));
  }
  double amplitude(Index part) const { return std::exp(parameters_[log_amplitudes_][part][0]); }

  Bins<double> bins_;
  Index features_;
  double noise_floor_ = 1e-6;  // keeps the covariance positive definite
  std::vector<Index> first_bin_;
  Parameters<double> parameters_;
  Slot log_slopes_;      // twice the logarithm of the warp's slope, for each bin
  Slot log_scales_;      // lambda_1, lambda_2 and a, one a row
  Slot log_amplitudes_;  // s_1, s_2 and the noise, one a row
  Slot scales_, bends_, bin_weights_;
  std::vector<Prior> priors_;
  const Fold<float>* fold_ = nullptr;
};

}  // namespace askance
