#pragma once

#include "models/relation.h"
#include "models/target_space.h"
#include "validation/calibrator.h"

namespace askance {

// Minus the log-density of each `y`, measured against its prediction's own width.
void surprises(double* out, const Mixture<double>& m, std::span<const double> y,
               const TargetScale& scale);

// What the targets of held-out rows made of their predictions: split-conformal calibration of the
// central intervals (Chernozhukov, Wüthrich and Zhu, 2021), and of the surprise.
class Calibration {
 public:
  struct Scores {
    explicit Scores(Index rows) : sizes(rows), surprises(rows) {}
    void set(Index first, const Mixture<double>& m, std::span<const double> y,
             const TargetSpace& space);

    std::vector<double> sizes;  // see models/intervals.h
    std::vector<double> surprises;
  };

  // A relation that is never set shares the scores of rows that are alike.
  void set(Relation relation, const Scores& scores);

  double interval_size(double coverage, Relation relation, const Support& support) const;
  double p_value(double surprise, Relation relation) const;
  double smallest_p_value() const { return ranks_[Relation::kAlike]->surprises.smallest_p_value(); }

  void serialize(const Node& node);

 private:
  struct Ranks {
    Calibrator sizes;
    Calibrator surprises;
  };

  const Ranks& ranks_of(Relation relation) const {
    return *ranks_[ranks_[relation] ? relation : Relation::kAlike];
  }

  ByRelation<std::optional<Ranks>> ranks_;
};

}  // namespace askance
