#pragma once

#include <algorithm>
#include <chrono>

namespace askance::bench {

template <class Call>
double seconds(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The best of as many calls as fit in `budget` seconds, and of at least one.
template <class Call>
double best_seconds(const Call& call, double budget) {
  double best = seconds(call);
  for (double spent = best; spent < budget;) {
    const double time = seconds(call);
    best = std::min(best, time);
    spent += time;
  }
  return best;
}

}  // namespace askance::bench
