#pragma once

#include <span>

#include "compute/matrix.h"

namespace askance {

class Node;

// A column's own best scale: of the inverse hyperbolic sines from nearly linear to nearly
// logarithmic (Johnson's SU family, 1949), the one on which it is most nearly normal, standardised.
// A few wild cells change neither the choice nor the unit.
class NormalisingScale {
 public:
  static constexpr double kUsualTrim = 0.035;

  NormalisingScale() = default;
  // `cells` are in random order. NaN is passed over. So is `trimmed_share` of them at each end, or
  // the scale that best hides the errors would win.
  explicit NormalisingScale(std::span<const double> cells, double trimmed_share = kUsualTrim);

  // NaN stays NaN, and any other result is finite.
  void apply(View<float> out, const double* cells) const;
  double restore(double scaled) const;

  void serialize(const Node& node);

 private:
  double bend(double cell) const;

  // scaled = (f((cell - origin) / width) - centre) / unit, where f is asinh or the identity
  double origin_ = 0;
  double width_ = 1;
  bool curved_ = false;
  double centre_ = 0;
  double unit_ = 1;
};

}  // namespace askance
