#include "models/regressor/calibration.h"

#include "compute/arithmetic.h"
#include "models/intervals.h"
#include "store/archive.h"

namespace askance {

void surprises(double* out, const Mixture<double>& m, std::span<const double> y,
               const TargetScale& scale) {
  const ScratchScope scope;
  const View<double> logs = scratch_like(m.variances);
  const View<double> values = scratch<double>(1, logs.cols);
  Apply<double>{logs, m.variances, Function::kLog}.run();
  MixtureLogDensity<double>{values[0], m, standardised(scale, y)[0]}.run();
  ColumnDots<double>{values[0], m.weights, logs, 0.5, true}.run();
  for (Index i = 0; i < logs.cols; ++i) out[i] = std::isnan(y[i]) ? y[i] : -values[0][i];
}

void Calibration::Scores::set(Index first, const Mixture<double>& m, std::span<const double> y,
                              const TargetSpace& space) {
  covering_sizes(&sizes[first], m, y, space);
  askance::surprises(&surprises[first], m, y, space.scale());
}

void Calibration::set(Relation relation, const Scores& scores) {
  ranks_[relation] = Ranks{Calibrator(scores.sizes), Calibrator(scores.surprises)};
}

double Calibration::interval_size(double coverage, Relation relation,
                                  const Support& support) const {
  // Where one value holds most of the targets, it alone would cover enough of all rows, and none of
  // those that are likely to have another. At a bound, this much mass still holds the coverage.
  double size = support.is_discrete() ? 2 * coverage - 1 : 0;
  // A few stretches of time or entities may have been calm by luck, so they can only widen.
  for (const Relation own : {Relation::kAlike, relation}) {
    const Calibrator& sizes = ranks_of(own).sizes;
    size = std::max(size, sizes.threshold(1 - coverage));
    if (1 - coverage < sizes.smallest_p_value()) size = std::max(size, coverage);
  }
  return size;
}

double Calibration::p_value(double surprise, Relation relation) const {
  return ranks_of(relation).surprises.p_value(surprise);
}

void Calibration::serialize(const Node& node) {
  for (const Relation relation : kRelations) {
    std::optional<Ranks>& ranks = ranks_[relation];
    if (node.loading() && (relation == Relation::kAlike || node.has(name_of(relation))))
      ranks.emplace();
    if (!ranks) continue;
    ranks->sizes.serialize(node.child(name_of(relation)).child("intervals"));
    ranks->surprises.serialize(node.child(name_of(relation)).child("surprise"));
  }
}

}  // namespace askance
