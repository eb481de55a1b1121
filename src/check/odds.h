#pragma once

#include <algorithm>
#include <cmath>

namespace askance::checking {

inline double chance_of(double odds) { return 1 - 1 / (1 + odds); }
inline double odds_of(double chance) { return chance / std::max(1 - chance, 1e-12); }

// The chance of `count` equal slips where `mean` are expected. The law is geometric, not Poisson,
// since the mean itself is only roughly known.
inline double slip_count_chance(double count, double mean) {
  return std::pow(mean / (1 + mean), count) / (1 + mean);
}

// Some oddities look the same whether they are slips or a habit of the table, and only their rate
// tells: these are the odds of a slip, which are even at the rate `habit`.
inline double rarity_odds(double rate, double habit) {
  const double ratio = habit / std::max(rate, 1e-9);
  return ratio * ratio;
}

// Odds that allow for the model itself being wrong, so that they stay below `most`.
inline double tempered(double odds, double most) { return 1 / (1 / odds + 1 / most); }

}  // namespace askance::checking
