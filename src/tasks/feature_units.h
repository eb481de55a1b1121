#pragma once

#include "askance/training.h"
#include "gp/kernel.h"
#include "table/scaling.h"
#include "tasks/fitted.h"

namespace askance {

// A kernel's inputs as their user knows them: value = offset + unit * scaled feature.
struct FeatureUnits {
  // The scaling must not be warped.
  template <class T>
  FeatureUnits(const FeatureMap& map, const Scaling<T>& scaling);

  // An input that is no feature, and has no units.
  void append(std::string name);
  void keep_first(Index count);

  // With an amplitude of one.
  template <class T>
  KernelSummary summarise(const Kernel<T>& kernel) const;

  std::vector<std::string> names;
  std::vector<double> offsets, units;
};

// A tile's values, a row for each of its columns.
template <class T>
Array to_rows(View<T> tile) {
  Array out(tile.cols, tile.rows);
  put_rows(out, 0, tile);
  return out;
}

}  // namespace askance
