#include "models/regressor/widening.h"

#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

// Factors are tried from the least upwards. The greatest would make any prediction broader than the
// target itself.
constexpr double kMinFactor = 0.004;
constexpr double kMaxFactor = 100;
constexpr double kFactorStep = 1.7;
// The share of a backtest's typical error that is there from the first moment.
constexpr double kImmediateShares[] = {0.2, 0.8};

// A point mass stays where it is, unless it is just one of the points inside a lattice.
void disturb(const Prediction& p, Index i, double shift, double variance,
             const TargetSpace& space) {
  const Mixture<double>& m = p.mixture;
  const Support& support = space.support();
  for (Index c = 0; c < m.components(); ++c) {
    if (is_spike(m.variances[c][i]) && support.is_isolated(space.value(m.means[c][i]))) continue;
    m.means[c][i] += shift;
    m.variances[c][i] += variance;
    p.model_variance[i] += m.weights[c][i] * variance;
  }
}

}  // namespace

void carry_trend(const Prediction& prediction, std::span<const Departure> departures,
                 const Trend& trend, const TargetSpace& space) {
  for (Index i = 0; i < std::ssize(departures); ++i) {
    const double horizon = departures[i].horizon;
    if (horizon > 0) disturb(prediction, i, trend.shift(horizon), trend.variance(horizon), space);
  }
}

// Backtests hold new entities too, so the factors do not add up.
double Widening::factor(const Departure& departure) const {
  double most = departure.horizon > 0 ? later_factor_ + later_growth_ * departure.horizon : 0;
  for (size_t e = 0; e < entity_factors_.size(); ++e)
    most = ((departure.unseen >> e) & 1) != 0 ? std::max(most, entity_factors_[e]) : most;
  return most;
}

void Widening::apply(const Prediction& prediction, std::span<const Departure> departures,
                     const TargetSpace& space) const {
  const ScratchScope scope;
  const View<double> variances = moments(prediction.mixture).row(1);
  for (Index i = 0; i < variances.cols; ++i) {
    const double own = factor(departures[i]);
    if (own > 0) disturb(prediction, i, 0, own * std::sqrt(variances[0][i]), space);
  }
}

template <class Set>
double Widening::search(const Set& set, const Mixture<double>& held_out,
                        std::span<const Departure> departures, std::span<const double> y,
                        const TargetSpace& space) {
  const auto loss_at = [&](double value) {
    const ScratchScope scope;
    set(value);
    const View<double> scores = scratch_zeros<double>(1, held_out.cols());
    const Prediction wider{
        {held_out.weights, scratch_copy(held_out.means), scratch_copy(held_out.variances)},
        scores[0]};
    apply(wider, departures, space);
    MixtureCrps<double>{scores[0], wider.mixture, standardised(space.scale(), y)[0]}.run();
    return dot<double>(scores);
  };
  double best = 0;
  double least = loss_at(0);
  for (double value = kMinFactor; value < kMaxFactor; value *= kFactorStep) {
    const double loss = loss_at(value);
    if (loss > least) break;
    if (loss < least) std::tie(best, least) = std::pair(value, loss);
  }
  set(best);
  return least;
}

// The entities with the most members come first. A new town is a new street too, so the later ones
// only add what the earlier ones leave.
void Widening::fit_entities(const Mixture<double>& held_out, std::span<const Departure> departures,
                            std::span<const double> y, const TargetSpace& space) {
  for (size_t e = 0; e < entity_factors_.size(); ++e) {
    const ScratchScope scope;
    std::vector<Index> rows;
    std::vector<Departure> own;
    std::vector<double> targets;
    for (Index i = 0; i < held_out.cols(); ++i) {
      if (((departures[i].unseen >> e) & 1) == 0) continue;
      rows.push_back(i);
      own.push_back(departures[i]);
      targets.push_back(y[i]);
    }
    if (rows.empty()) continue;
    const Mixture<double> picked{picked_columns(held_out.weights, rows),
                                 picked_columns(held_out.means, rows),
                                 picked_columns(held_out.variances, rows)};
    search([&](double value) { entity_factors_[e] = value; }, picked, own, targets, space);
  }
}

void Widening::fit_horizons(const Mixture<double>& held_out, std::span<const Departure> departures,
                            std::span<const double> y, const TargetSpace& space) {
  double typical = 1e-6;
  for (const Departure& one : departures) typical += one.horizon / static_cast<double>(y.size());
  Widening best = *this;
  double least = INFINITY;
  for (const double share : kImmediateShares) {
    const auto set = [&](double value) {
      later_factor_ = share * value;
      later_growth_ = (1 - share) * value / typical;
    };
    const double loss = search(set, held_out, departures, y, space);
    if (loss < least) std::tie(best, least) = std::pair(*this, loss);
  }
  *this = best;
}

void Widening::serialize(const Node& node, Index entities) {
  node.field("entity_factors", entity_factors_);
  require(std::ssize(entity_factors_) == entities,
          "the model file is damaged: its entities do not add up");
  for (const double one : entity_factors_) require_between("an entity's factor", one, 0, 1e30);
  node.bounded("later_factor", later_factor_, 0, 1e30);
  node.bounded("later_growth", later_growth_, 0, 1e30);
}

}  // namespace askance
