#include "specimens/tables.h"

#include "compute/random.h"

namespace askance::specimens {
namespace {

double normal(uint64_t seed, Index row, Index stream) {
  return Random(seed).fork(row).fork(stream).normal();
}

template <class Cell>
auto column(Index rows, const Cell& cell) {
  std::vector<decltype(cell(0))> cells;
  for (Index i = 0; i < rows; ++i) cells.push_back(cell(i));
  return cells;
}

}  // namespace

Table numbers(Index rows, uint64_t seed) {
  Table table(rows);
  table.add("a", column(rows, [&](Index i) { return normal(seed, i, 0); }));
  table.add("b", column(rows, [&](Index i) { return 50 + 10 * normal(seed, i, 1); }));
  table.add("c",
            column(rows, [&](Index i) { return normal(seed, i, 0) + 0.3 * normal(seed, i, 2); }));
  return table;
}

Table mixed(Index rows, uint64_t seed) {
  const std::string colours[] = {"red", "green", "red", "blue", "green", "red", ""};
  Table table = numbers(rows, seed);
  table.add("share", column(rows, [&](Index i) {
              return i % 9 == 4 ? NAN : 1 / (1 + std::exp(normal(seed, i, 3)));
            }));
  table.add("flag",
            column(rows,
                   [&](Index i) {
                     return i % 11 == 5 ? NAN : static_cast<double>(normal(seed, i, 4) > 0);
                   }),
            ColumnKind::kBoolean);
  table.add("colour", column(rows, [&](Index i) { return colours[i % 7]; }), ColumnKind::kCategory);
  table.add("when", column(rows, [&](Index i) { return 1.7e9 + 1e6 * normal(seed, i, 5); }),
            ColumnKind::kTime);
  table.add("constant", std::vector<double>(rows, 1));
  return table;
}

Table untidy(Index rows, uint64_t seed) {
  Table table = mixed(rows, seed);
  table.add("id", column(rows, [](Index i) { return "row-" + std::to_string(i); }));
  table.add("shop", column(rows, [](Index i) { return "shop " + std::to_string(i % 35); }),
            ColumnKind::kCategory);
  return table;
}

std::vector<double> target(Index rows, uint64_t seed) {
  return column(rows, [&](Index i) {
    return 20 + 3 * std::sin(normal(seed, i, 0)) + normal(seed, i, 1) + 0.3 * normal(seed, i, 6);
  });
}

}  // namespace askance::specimens
