#pragma once

#include "table/schema.h"

namespace askance {

// Used columns whose cells together name a thing that has several rows: a shop, or a patient whom
// the table knows only by traits that repeat from visit to visit.
using Entity = std::vector<Index>;

// A key for each row's entity. `cells` is (used columns, n).
void entity_keys(uint64_t* keys, const Entity& entity, In<double> cells);

// The entities that random folds would hardly ever see a new one of, those with the most members
// first. `cells` holds rows that are not copies of each other. Without `by_traits`, only categories
// count.
std::vector<Entity> find_entities(const Schema& schema, In<double> cells, bool by_traits);

}  // namespace askance
