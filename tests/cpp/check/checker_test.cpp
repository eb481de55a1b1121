#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "askance/check.h"
#include "check/first_rows.h"
#include "check/robust_regression.h"
#include "compute/random.h"

namespace askance {
namespace {

constexpr Index kRows = 3000;

// Wrong in rows 10, 1500, 2000 and 2999.
Table sales() {
  const std::vector<std::string> cities{"London", "Madrid", "Lisbon", "Vienna"};
  const std::vector<std::string> countries{"England", "Spain", "Portugal", "Austria"};
  Random random(3);
  std::vector<std::string> city, country;
  std::vector<double> net, tax, total;
  for (Index row = 0; row < kRows; ++row) {
    Random own = random.fork(row == kRows - 1 ? 5 : row);
    const Index place = row == 10 || row == 1500 ? 0 : own.below(4);
    city.push_back(row == 10 ? "Lodnon" : cities[place]);
    country.push_back(countries[place]);
    net.push_back(static_cast<double>(5000 + own.below(90'000)) / 100);
    tax.push_back(static_cast<double>(500 + own.below(9000)) / 100);
    total.push_back(net.back() + tax.back());
  }
  tax[1500] = -999;
  net[2000] *= 100;
  Table table(kRows);
  table.add("city", city)
      .add("country", country)
      .add("net", net)
      .add("tax", tax)
      .add("total", total);
  return table;
}

auto fields_of(const std::vector<Finding>& findings) {
  std::vector<std::tuple<Index, Index, std::string, double, std::string>> fields;
  for (const Finding& f : findings)
    fields.emplace_back(f.row, f.column, f.expected, f.confidence, f.reason);
  return fields;
}

TEST(Check, FindsEachSlipAndNothingElse) {
  const Table table = sales();
  const std::vector<Finding> found = check(table);
  ASSERT_EQ(found.size(), 4);
  const std::vector<std::tuple<Index, Index, FindingKind>> planted{
      {10, 0, FindingKind::kMisspelling},
      {1500, 3, FindingKind::kSentinel},
      {2000, 2, FindingKind::kDecimalPoint},
      {kRows - 1, -1, FindingKind::kRepeated}};
  for (size_t k = 0; k < found.size(); ++k)
    EXPECT_EQ(std::tuple(found[k].row, found[k].column, found[k].kind), planted[k]);
  EXPECT_EQ(found[0].expected, "London");
  EXPECT_NEAR(std::stod(found[2].expected) * 100, std::stod(found[2].value), 1e-6);
  EXPECT_GT(found[2].fix_confidence, 0.9);
}

TEST(Check, RepairsOnlyTheFormOfACell) {
  std::vector<std::string> city(200, "K\u00f6ln");
  std::fill_n(city.begin(), 100, "Bremen");
  city[1] = "Bremen ";
  city[2] = "Bremne";
  city[150] = "Ko\u0308ln";
  city[151] = "K\u00d6LN";
  Table table(200);
  std::vector<std::tuple<Index, std::string, std::string>> found;
  for (const Finding& finding : check(table.add("city", city)))
    found.emplace_back(finding.row, finding.value, finding.repaired);
  const decltype(found) wanted{{1, city[1], "Bremen"},
                               {2, city[2], ""},
                               {150, city[150], city[199]},
                               {151, city[151], city[199]}};
  EXPECT_EQ(found, wanted);
}

TEST(Check, GivesTheSameInAnyPartsAndOnAnyThreads) {
  const Table table = sales();
  const auto whole = fields_of(check(table, {}, {}, {.threads = 1}));
  Checker checker(table, {}, {}, {.threads = 3});
  for (const Index size : {700, 1}) {
    checker.restart();
    std::vector<Finding> found;
    for (Index first = 0; first < kRows; first += size) {
      std::vector<Index> rows(std::min(size, kRows - first));
      std::iota(rows.begin(), rows.end(), first);
      for (Finding& finding : checker.check_next(table.select(rows)))
        found.push_back(std::move(finding));
    }
    EXPECT_EQ(fields_of(found), whole);
  }
}

// Few values, many of them extreme, and columns that copy each other, so that every path is taken.
Table odd_table(Index rows, Index columns, Random kinds, Random random) {
  const std::vector<double> numbers{0,     1,      2,      3,    -1,  -999,    0.1,
                                    1e308, -1e308, 1e-320, 1e18, NAN, INFINITY};
  const std::vector<std::string> texts{"alpha", "alpah",      "Alpha ",   "",   "7",
                                       "A-12",  "2024-01-05", "\xff\x80", "**", " "};
  Table table(rows);
  std::vector<double> values(rows);
  for (Index c = 0; c < columns; ++c) {
    const Index kind = kinds.below(6), reach = 1 + kinds.below(10);
    std::vector<std::string> words(rows);
    for (Index row = 0; row < rows; ++row) {
      const double kept = kind == 0   ? std::round(100 * random.normal())
                          : kind == 1 ? numbers[random.below(reach)]
                                      : values[row] * 2;
      values[row] = random.below(40) == 0 ? numbers[random.below(std::ssize(numbers))] : kept;
      words[row] = random.below(20) == 0 ? texts[random.below(std::ssize(texts))]
                   : kind == 4           ? texts[random.below(reach)]
                                         : "N" + std::to_string(values[row]);
    }
    const std::string name = std::to_string(c);
    if (kind >= 4) {
      table.add(name, words);
    } else {
      table.add(name, values, kind == 3 ? ColumnKind::kTime : ColumnKind::kNumber);
    }
  }
  return table;
}

TEST(Check, OddTablesGiveSoundFindings) {
  Index found = 0;
  for (Index seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Index rows = random.below(seed % 3 == 0 ? 5 : 200), columns = random.below(7);
    const Table table = odd_table(rows, columns, random.fork(0), random.fork(1));
    std::optional<Table> normal;
    if (seed % 2 == 0)
      normal =
          odd_table(1 + random.below(200), random.below(7), random.fork(seed % 4), random.fork(3));
    for (const Finding& finding : check(table, normal, {}, {.threads = 1})) {
      ASSERT_TRUE(finding.row < rows && finding.column < columns && !finding.reason.empty());
      ASSERT_TRUE(finding.confidence > 0 && finding.confidence < 1) << seed << finding.reason;
      ASSERT_TRUE(finding.fix_confidence >= 0 && finding.fix_confidence <= finding.confidence)
          << seed << finding.reason;
      ++found;
    }
  }
  EXPECT_GT(found, 100);
}

TEST(Check, RefusesAPartThatLacksAColumn) {
  Checker checker(sales());
  Table other(1);
  other.add("net", std::vector{1.0});
  EXPECT_THROW(checker.check_next(other), InputError);
  EXPECT_THROW(check(sales(), Table(0)), InputError);
}

TEST(FirstRows, AgreesWithAMapAndForgetsTheOldestWhenFull) {
  checking::FirstRows roomy, small(256);
  std::map<uint64_t, Index> plain;
  Random random(4);
  for (Index row = 0; row < 20'000; ++row) {
    const uint64_t key = random.bits_at(random.below(5000));
    ASSERT_EQ(roomy.first_with(key, row), plain.emplace(key, row).first->second);
    small.first_with(random.bits_at(row), row);
  }
  EXPECT_EQ(small.first_with(random.bits_at(19'990), 20'000), 19'990);
  EXPECT_EQ(small.first_with(random.bits_at(3), 20'001), 20'001);
}

TEST(NearExactFit, FindsASparseSumAmongWrongRowsAndNoneInNoise) {
  Random random(5);
  std::vector columns(6, std::vector<double>(200));
  std::vector<double> sum(200), noisy(200);
  for (size_t row = 0; row < sum.size(); ++row) {
    for (std::vector<double>& column : columns) column[row] = 100 * random.uniform();
    sum[row] = (columns[1][row] - 2 * columns[4][row]) * (row % 10 == 0 ? 10 : 1);
    noisy[row] = sum[row] + 20 * random.normal();
  }
  const auto fit = checking::near_exact_fit(columns, sum);
  ASSERT_TRUE(fit);
  const double expected[] = {0, 1, 0, 0, -2, 0};
  for (size_t c = 0; c < columns.size(); ++c) EXPECT_NEAR((*fit)[c], expected[c], 1e-4);
  EXPECT_FALSE(checking::near_exact_fit(columns, noisy));
}

}  // namespace
}  // namespace askance
