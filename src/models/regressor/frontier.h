#pragma once

#include "models/relation.h"
#include "table/entities.h"
#include "validation/splits.h"

namespace askance {

// How far a row lies beyond the training rows.
struct Departure {
  Relation relation() const {
    return horizon > 0 ? Relation::kLater : unseen != 0 ? Relation::kNewEntity : Relation::kAlike;
  }

  // The time since the latest training row, in lengths of the training range.
  double horizon = 0;
  // A bit for each entity of which the row's is a new one.
  uint32_t unseen = 0;
};

// What some rows reach to: their latest time, and the entities among them.
class Frontier {
 public:
  Frontier() = default;
  // With no rows yet. `time_column` is among the used ones, or -1.
  Frontier(Index time_column, std::vector<Entity> entities);

  Index time_column() const { return time_column_; }
  Index entities() const { return std::ssize(entities_); }
  // A time as a horizon, which is negative among the training rows.
  double horizon_of(double time) const { return (time - latest_) / range_; }
  double seconds_of(double horizon) const { return horizon * range_; }

  // What the frontier looks at in each row of a table.
  struct Marks {
    std::vector<double> times;                // empty without a time column
    std::vector<std::vector<uint64_t>> keys;  // for each entity
  };
  Marks marks_of(In<double> cells) const;
  Marks marks_of(const MatchedTable& table, ThreadPool& pool) const;

  // The frontier of the given rows. Horizons keep the unit of the whole table.
  Frontier of_rows(const Marks& marks, std::span<const Index> rows) const;
  Departure departure(const Marks& marks, Index row) const;
  // In scratch memory.
  std::span<Departure> departures(In<double> cells) const;

  void serialize(const Node& node, Index columns);

 private:
  struct Known {
    Entity entity;
    std::vector<uint64_t> keys;  // sorted
  };

  Index time_column_ = -1;
  double latest_ = 0;
  double range_ = 1;
  std::vector<Known> entities_;
};

}  // namespace askance
