#include "table/format_inference.h"

#include <gtest/gtest.h>

#include <cmath>

#include "askance/askance.h"
#include "compute/random.h"
#include "table/spelling.h"

namespace askance {
namespace {

using Texts = std::vector<std::string>;

Table table_of(const Texts& texts) {
  Table table(std::ssize(texts));
  return table.add("x", texts);
}

std::vector<double> read(const Table& table, const ColumnFormat& format) {
  std::vector<double> cells(table.rows());
  CellReader(table.columns()[0], format).read(table, 0, table.rows(), cells.data());
  return cells;
}

TEST(Format, TellsValuesFromMissingAndUnreadableCells) {
  const Table table = table_of({"1.234,5 kg", "2 kg", "3,5 kg", "4 kg", "n/a", "TBC"});
  const std::vector<double> cells = read(table, infer_format(table, 0));
  EXPECT_EQ(cells[0], 1234.5);
  EXPECT_TRUE(std::isnan(cells[4]) && !is_unreadable(cells[4]));
  EXPECT_TRUE(is_unreadable(cells[5]));
  const std::vector<UnreadableCells> met = table.unreadable_cells();
  ASSERT_EQ(met.size(), 1);
  EXPECT_EQ(std::tie(met[0].count, met[0].first_row, met[0].first_text), std::tuple(1, 5, "TBC"));
}

TEST(Format, OfTrainingHoldsUnlessALaterColumnPlainlyFollowsAnother) {
  const ColumnFormat trained = infer_format(table_of({"1/13/2024", "1/2/2024"}), 0);
  const auto order_of = [&](const Texts& texts) {
    const Table table = table_of(texts);
    return later_format(table, table.columns()[0], trained).date_order;
  };
  EXPECT_EQ(order_of({"3/4/2024"}), DateOrder::kMonthFirst);
  EXPECT_EQ(order_of({"3/4/2024", "13/4/2024"}), DateOrder::kMonthFirst);
  EXPECT_EQ(order_of({"13/4/2024", "14/4/2024", "15/4/2024"}), DateOrder::kDayFirst);
  EXPECT_THROW(infer_format(table_of({"3/4/2024"}), 0), InputError);
}

TEST(Format, ReadsAnyBytesWithoutFault) {
  const Texts pieces = {"1", "0", "9999", ".", ",", "-",  "/",        ":",        " ",    "(", ")",
                        "e", "T", "jan",  "$", "%", "pm", "\xef\xbc", "\xe2\x82", "\xc3", "+"};
  Random random(1);
  for (Index trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (Index n = random.below(9); n > 0; --n) text += pieces[random.below(std::ssize(pieces))];
    for (const ColumnKind kind : {ColumnKind::kNumber, ColumnKind::kTime, ColumnKind::kBoolean})
      EXPECT_FALSE(std::isinf(parse_value(text, {.kind = kind}))) << text;
    EXPECT_EQ(folded_level(" " + text), folded_level(text));
  }
}

TEST(Census, CountsValuesThatCameAsText) {
  Texts texts;
  for (int row = 0; row < 200; ++row) texts.push_back(std::to_string(row % 17) + "%");
  texts[198] = "TBC";
  texts[199] = "";
  const Table table = table_of(texts);
  std::vector<Index> first(50);
  for (Index row = 0; row < 50; ++row) first[row] = row;
  const ColumnSummary column =
      Detector::fit(table.select(first).as_sample_of(Census(table))).detector.columns()[0];
  EXPECT_EQ(std::tie(column.gaps, column.unreadable, column.format.unit), std::tuple(2, 1, "%"));
}

}  // namespace
}  // namespace askance
