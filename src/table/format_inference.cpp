#include "table/format_inference.h"

#include <map>
#include <set>

#include "compute/require.h"
#include "table/scanner.h"
#include "table/spelling.h"

namespace askance {
namespace {

// The conventions that a table's columns show.
struct Conventions {
  void add(const ColumnFormat& format) {
    if (format.kind == ColumnKind::kNumber && !format.decimal.empty()) ++decimals[format.decimal];
    if (format.kind == ColumnKind::kTime && format.date_order != DateOrder::kUnknown)
      orders.insert(format.date_order);
  }

  std::map<std::string, Index> decimals;  // how many columns have each mark
  std::set<DateOrder> orders;
};

// Whether every comma could part the items of a list, as in the ticked answers "1,3".
bool may_hold_lists(const FormatQuestion& column, const ColumnFormat& format) {
  if (format.kind != ColumnKind::kNumber || format.decimal != "," ||
      column.known.kind != ColumnKind::kText || !column.known.decimal.empty())
    return false;
  return std::ranges::all_of(column.texts, [](const auto& entry) {
    if (entry.first.find(',') == std::string_view::npos) return true;
    Scanner in{trimmed(entry.first)};
    do {
      const std::string_view item = in.take_while(is_digit);
      if (item.empty() || (item.size() > 1 && item[0] == '0')) return false;
    } while (in.skip(","));
    return in.rest.empty();
  });
}

// In a table whose numbers have points, such texts are words.
FormatEvidence with_lists_as_words(const FormatQuestion& column, FormatEvidence evidence,
                                   Conventions shown, bool point_is_usual) {
  const Index points = shown.decimals["."];
  if (points == 0 || (!point_is_usual && points < shown.decimals[","]) ||
      !may_hold_lists(column, evidence.format))
    return evidence;
  ColumnFormat known = column.known;
  known.decimal = ".";
  return examine_texts(column.texts, known, true);
}

ColumnFormat settle(const FormatQuestion& column, FormatEvidence evidence, const Conventions& shown,
                    bool point_is_usual, Ambiguity ambiguity) {
  if (evidence.ambiguous.empty()) return evidence.format;
  ColumnFormat& format = evidence.format;
  const std::string& text = evidence.ambiguous;
  Scanner in{text};
  in.take_while([](char c) { return !is_digit(c); });
  in.take_while(is_digit);
  const bool dotted = in.skip(".");
  const bool dates = format.kind == ColumnKind::kTime;
  const bool settled = (dates ? shown.orders.size() : shown.decimals.size()) == 1 ||
                       (dotted && (dates || point_is_usual));
  if (!settled && ambiguity == Ambiguity::kAsLevels)
    return {.kind = ColumnKind::kCategory, .missing = format.missing};
  require(settled, "Column '", column.name,
          "' is ambiguous: nothing in the table shows how to read '", text, "'. For a file, pass ",
          dates ? "--date-order dmy, mdy or ymd" : "--decimal . or --decimal ,",
          "; in a frame, parse the column first or name it as categorical.");
  if (dates) {
    format.date_order = shown.orders.size() == 1 ? *shown.orders.begin() : DateOrder::kDayFirst;
    return format;
  }
  format.decimal = shown.decimals.size() == 1 ? shown.decimals.begin()->first : ".";
  // Whether the numbers are whole depends on the mark.
  return examine_texts(column.texts, format, true).format;
}

FormatQuestion question_of(const Table& table, const Column& column, ColumnFormat known,
                           bool binding) {
  FormatQuestion question{column.name, {}, std::move(known), binding};
  const std::vector<Index> counts = count_codes(table, column);
  for (size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] > 0) question.texts.emplace_back(column.levels[code], counts[code]);
  }
  return question;
}

// The other columns are looked at only if this one needs them.
ColumnFormat answer(const Table& table, const FormatQuestion& question, Ambiguity ambiguity) {
  const FormatEvidence evidence = examine_texts(question.texts, question.known, question.binding);
  if (evidence.ambiguous.empty() && !may_hold_lists(question, evidence.format))
    return evidence.format;
  Conventions shown;
  for (const Column& other : table.columns()) {
    if (other.kind == ColumnKind::kText)
      shown.add(examine_texts(question_of(table, other, {}, true).texts, {}, true).format);
  }
  return settle(question, with_lists_as_words(question, evidence, shown, true), shown, true,
                ambiguity);
}

}  // namespace

std::vector<ColumnFormat> settle_formats(std::span<const FormatQuestion> columns,
                                         std::vector<FormatEvidence> evidence, bool point_is_usual,
                                         Ambiguity ambiguity) {
  Conventions at_first;
  for (const FormatEvidence& found : evidence) at_first.add(found.format);
  Conventions shown;
  for (size_t c = 0; c < columns.size(); ++c) {
    evidence[c] = with_lists_as_words(columns[c], evidence[c], at_first, point_is_usual);
    shown.add(evidence[c].format);
  }
  std::vector<ColumnFormat> formats;
  formats.reserve(columns.size());
  for (size_t c = 0; c < columns.size(); ++c)
    formats.push_back(settle(columns[c], evidence[c], shown, point_is_usual, ambiguity));
  return formats;
}

ColumnFormat infer_format(const Table& table, Index position, bool categorical,
                          Ambiguity ambiguity) {
  const Column& column = table.columns()[position];
  ColumnFormat format = column.format.value_or(ColumnFormat{.kind = column.kind});
  const bool open = !column.format || format.kind == ColumnKind::kText;
  if (categorical) format.kind = ColumnKind::kCategory;
  if (!column.format && format.kind == ColumnKind::kTime) format.layout = ValueLayout::kDateTime;
  return is_coded(column) && open
             ? answer(table, question_of(table, column, format, true), ambiguity)
             : format;
}

ColumnFormat later_format(const Table& table, const Column& column, const ColumnFormat& trained) {
  if (column.format && column.format->kind == trained.kind) return *column.format;
  if (!is_coded(column) || !holds_values(trained.kind)) return trained;
  return answer(table, question_of(table, column, trained, false), Ambiguity::kRefuse);
}

}  // namespace askance
