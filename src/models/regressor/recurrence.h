#pragma once

#include "compute/thread_pool.h"
#include "models/prediction.h"
#include "table/worded_table.h"

namespace askance {

// In some tables the same record comes again and again, target and all. Folds keep such copies
// together, so the members learn nothing from that. Here a row that repeats a training row's cells
// gets a spike on that row's target, as heavy as the training rows show it should be.
class Recurrence {
 public:
  Recurrence() = default;
  // `groups` come from `group_keys`, which tells true copies from those of a discrete table.
  Recurrence(const WordedTable& table, std::span<const double> standardised,
             std::span<const uint64_t> groups, ThreadPool& pool);

  // None, unless records recur.
  Index components() const { return keys_.empty() ? 0 : 1; }
  // Fills in its components, which are the last.
  void apply(const Prediction& out, In<double> cells) const;

  void serialize(const Node& node);

 private:
  std::vector<uint64_t> keys_;  // of the cells, sorted
  std::vector<double> targets_;
  double chance_ = 0;
};

}  // namespace askance
