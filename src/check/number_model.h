#pragma once

#include "check/column_profile.h"
#include "check/number_slips.h"
#include "check/residual_law.h"

namespace askance::checking {

// The distribution of one column of numbers or times, without the rest of the row.
class NumberColumn {
 public:
  NumberColumn() = default;
  // `order` is the rows that say what is usual, shuffled.
  NumberColumn(const JudgedColumn& column, std::span<const Index> order, bool is_time);

  // False if the column has too few numbers, beside its standing value, to have a shape.
  bool has_shape() const { return has_shape_; }
  // A value that much of the column has, such as the 0 of "no claim", or NaN. It is no part of the
  // shape.
  double standing() const { return standing_; }
  double standing_share() const { return standing_share_; }
  Prediction centre() const { return centre_; }
  const ResidualLaw& law() const { return law_; }
  double density(double value) const { return law_.density(value, centre_); }
  // The last decimal place in use, and the usual step between neighbouring values.
  double unit() const { return unit_; }
  double step() const { return step_; }
  double rounded(double value) const;
  // The digits that matter of an estimate.
  std::string roughly(Prediction estimate, const ColumnFormat& format) const;
  bool is_round(double value) const;
  // Of the values with more decimal places.
  double finer_share() const { return finer_share_; }
  // The share of negative numbers, if they are few and as large as the positive ones; or else 0.
  double mirrored_share() const { return mirrored_share_; }
  // Whole numbers of one length, as zip codes and years are.
  bool looks_like_codes() const {
    return unit_ == 1 && range_.first >= 1000 &&
           std::floor(std::log10(range_.first)) == std::floor(std::log10(range_.second));
  }
  std::pair<double, double> usual_range() const { return range_; }

 private:
  bool has_shape_ = false;
  double standing_ = NAN, standing_share_ = 0, unit_ = 1, step_ = 0, mirrored_share_ = 0,
         finer_share_ = 1;
  std::pair<double, double> range_;
  Prediction centre_;
  ResidualLaw law_;
};

// Judges a number by its prediction. With f the density of right numbers, its odds are
//   (sum over slips s of rate(s) * f(x undone by s) / |factor(s)| + stray rate * g(x)) / f(x)
// where a stray, of density g, is another row's value or a wild one. The rates are estimated by
// expectation-maximisation.
class NumberModel {
 public:
  struct Cells {
    std::vector<double> values;
    std::vector<Prediction> predictions;
  };

  NumberModel() = default;
  // The rates of slips come from `checked`. `predicted` says that predictions come from the row.
  NumberModel(const NumberColumn& column, const ResidualLaw& law, const Cells& checked,
              const ColumnProfile& profile, bool predicted, double dirt);

  Suspicion judge(double value, Prediction prediction, const NumberColumn& column,
                  const ColumnProfile& profile) const;

 private:
  static constexpr size_t kStray = kNumberSlips.size();
  using PerSlip = std::array<double, kStray + 1>;

  // Each slip's density of the value over f, or nothing if none could make it suspect.
  std::optional<PerSlip> ratios(double value, Prediction prediction,
                                const NumberColumn& column) const;

  ResidualLaw law_;
  PerSlip rates_{};
  std::array<bool, kStray> hinted_{};
  bool is_time_ = false, predicted_ = false;
  double sign_odds_ = 0;
};

}  // namespace askance::checking
