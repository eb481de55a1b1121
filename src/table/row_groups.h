#pragma once

#include "table/schema.h"

namespace askance {

// A key for each row of a tile of cells. Equal rows have equal keys.
void hash_rows(uint64_t* keys, In<double> cells);

// A key for each row, which it shares with the rows that must not validate it: those of its named
// group, or else its copies, target included. Copies that a discrete table would have by chance are
// separate rows, and so are those of a row that makes up much of the table, since fresh rows will
// repeat them too. `target` and `groups` may be empty.
std::vector<uint64_t> group_keys(const MatchedTable& table, std::span<const float> target,
                                 std::span<const Index> groups, ThreadPool& pool);

// For each of the given rows, whether a table of this size could well have it again by chance.
std::vector<bool> could_recur(const MatchedTable& table, const std::vector<Index>& rows);

// The used column that says when each row was recorded, or -1.
Index ordering_column(const Schema& schema, const MatchedTable& table);

}  // namespace askance
