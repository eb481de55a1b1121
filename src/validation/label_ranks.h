#pragma once

#include "compute/random.h"
#include "validation/calibrator.h"
#include "validation/class_calibration.h"

namespace askance {

// The ranks of held-out labels by minus the logarithm of their chances, which make conformal sets
// of classes (Sadinle, Lei and Wasserman, 2019) and p-values of labels.
class LabelRanks {
 public:
  LabelRanks() = default;
  // `clean` has each held-out label's clean chance. The rows are in random order.
  LabelRanks(const HeldOutLogits& held_out, std::span<const double> clean,
             const ClassCalibration& calibration, Random random);

  // How often a held-out label had so low a chance: any label, or one of the given class.
  double among_all(double chance) const;
  double among_class(Index label, double chance) const;

  // How often a right label is as unlikely as this one, for one row's clean chances, (classes, 1).
  // It is the larger of two figures. The label's rank holds even if the chances are wrong. The
  // total chance of the classes that are no likelier spares a plausible label that merely ranks
  // last.
  double p_value(In<double> clean, Index label, const ClassCalibration& calibration) const;
  double smallest_p_value() const { return genuine_.smallest_p_value(); }

  void serialize(const Node& node, Index classes);

 private:
  Calibrator all_;
  std::vector<Calibrator> of_class_;
  Calibrator genuine_;  // without the labels that were probably drawn at random
};

}  // namespace askance
