#pragma once

#include "check/contradictions.h"
#include "check/equation.h"

namespace askance::checking {

// Holds rows to the table's equations. A broken one is blamed on the cell whose implied value is
// the most plausible for its column, and the likeliest to have been mistyped as the written one.
struct EquationJudge {
  // Sets `settled` for each column whose cell the equations have spoken for, either way.
  void judge(const Sheet& sheet, Index row, Suspicions& suspicions,
             std::vector<bool>& settled) const;

  const std::vector<Equation>& equations;
  const Profiles& profiles;
  const std::vector<NumberColumn>& numbers;
  const Contradictions& contradictions;
  double dirt;
};

}  // namespace askance::checking
