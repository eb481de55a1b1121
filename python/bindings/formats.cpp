#include <nanobind/stl/map.h>
#include <nanobind/stl/string_view.h>

#include <deque>

#include "arrow.h"
#include "askance/limits.h"
#include "compute/require.h"
#include "compute/thread_pool.h"
#include "table/column_type.h"
#include "table/format_inference.h"
#include "table/number_text.h"
#include "table/spelling.h"
#include "table/text_column.h"
#include "table/value_tally.h"

namespace askance::python {
namespace {

// Fewer are done before a thread has started.
constexpr Index kCellsForThreads = 1 << 15;

const char* arrow_format(const ColumnFormat& format) {
  if (format.kind == ColumnKind::kBoolean) return "b";
  switch (format.layout) {
    case ValueLayout::kClock: return "ttu";
    case ValueLayout::kDuration: return "tDu";
    case ValueLayout::kDate: return "tdD";
    case ValueLayout::kDateTime: return "tsu:";
    case ValueLayout::kZonedDateTime: return "tsu:UTC";
    default: return "l";
  }
}

struct Remarks {
  std::vector<Index> unreadable_rows;
  std::vector<std::string> missing_words;
  TraitRows first_rows;
  bool has_text;
  bool mostly_digits;
};

using Formats = std::vector<const ColumnFormat*>;

// The columns of a Polars frame of text. Each has what is known of its format.
class TextFrame {
 public:
  TextFrame(nb::handle texts, const Formats& known, int threads)
      : frame_(texts), threads_(threads), columns_(frame_.width()) {
    require(known.size() == frame_.width(), "each column needs a format");
    for (const ColumnFormat* format : known) known_.push_back(*format);
  }

  // The distinct formats, and each column's position among them, since a wide table has few.
  std::pair<std::vector<ColumnFormat>, std::vector<Index>> infer_formats(
      std::vector<std::string> names, const std::vector<bool>& binding, bool point_is_usual,
      bool ambiguous_as_levels) {
    std::vector<FormatQuestion> questions(frame_.width());
    std::vector<FormatEvidence> evidence(frame_.width());
    for_columns([&](Index c) {
      questions[c] = {std::move(names.at(c)), scanned(c).counts(), known_[c], binding.at(c)};
      evidence[c] = examine_texts(questions[c].texts, known_[c], binding[c]);
    });
    const Ambiguity ambiguity = ambiguous_as_levels ? Ambiguity::kAsLevels : Ambiguity::kRefuse;
    known_ = settle_formats(questions, std::move(evidence), point_is_usual, ambiguity);
    std::vector<ColumnFormat> distinct;
    std::vector<Index> positions;
    for (const ColumnFormat& format : known_) {
      positions.push_back(std::ranges::find(distinct, format) - distinct.begin());
      if (positions.back() == std::ssize(distinct)) distinct.push_back(format);
    }
    return {std::move(distinct), std::move(positions)};
  }

  // By the formats that were given or inferred. `tidied` gets each level that is not ASCII.
  std::pair<ExportedFrame, std::vector<Remarks>> read(nb::handle tidied) {
    ExportedFrame typed(frame_.rows(), frame_.width());
    std::vector<Remarks> remarks(frame_.width());
    for_columns([&](Index c) {
      const ColumnFormat& format = known_[c];
      ReadColumn column = std::move(scanned(c)).read(format);
      columns_[c].reset();
      std::deque<std::string> tidy;
      if (!std::ranges::all_of(column.levels, is_ascii)) {
        const nb::gil_scoped_acquire hold;
        for (std::string_view& level : column.levels) {
          if (!is_ascii(level)) level = tidy.emplace_back(nb::cast<std::string>(tidied(level)));
        }
      }
      if (!holds_values(format.kind))
        typed.set(c, column.levels, column.codes);
      else if (has_decimals(format))
        typed.set(c, std::move(column.decimals));
      else
        typed.set(c, arrow_format(format), std::move(column.ticks));
      remarks[c] = {std::move(column.unreadable_rows),
                    {column.missing_words.begin(), column.missing_words.end()},
                    std::move(column.first_rows),
                    column.has_text,
                    column.mostly_digits};
    });
    return {std::move(typed), std::move(remarks)};
  }

 private:
  template <class Task>
  void for_columns(const Task& task) const {
    const Index width = std::ssize(columns_);
    const nb::gil_scoped_release release;
    ThreadPool({.threads = frame_.rows() * width < kCellsForThreads ? 1 : threads_})
        .for_each(width, task);
  }

  TextColumn& scanned(Index c) {
    const auto cells = [this, c](const TextColumn::Visit& visit) { frame_.visit_texts(c, visit); };
    return columns_[c] ? *columns_[c] : columns_[c].emplace(cells, frame_.rows(), known_[c]);
  }

  ImportedFrame frame_;
  int threads_;
  std::vector<ColumnFormat> known_;
  std::vector<std::optional<TextColumn>> columns_;
};

// t for a date, v for a number or a boolean, and w for a word, in any convention.
char letter_of(std::string_view text) {
  if (parse_plain_number(text)) return 'v';
  const TextCounts one = {{trimmed(text), 1}};
  if (tally_dates(one, DateOrder::kUnknown).values > 0) return 't';
  const bool number = tally_numbers(one, "").values > 0 &&
                      !split_number(one[0].first).value_or(NumberText()).unit_is_word;
  return number || (text.size() > 1 && parse_boolean(text)) ? 'v' : 'w';
}

// In the convention that these cells show. NaN for one that is no number.
std::vector<double> numbers_of(const std::vector<std::string_view>& cells) {
  TextCounts texts;
  for (const std::string_view cell : cells) texts.emplace_back(cell, 1);
  const ColumnFormat format = examine_texts(texts, {.kind = ColumnKind::kNumber}, true).format;
  std::vector<double> numbers(cells.size());
  std::ranges::transform(cells, numbers.begin(),
                         [&](std::string_view cell) { return parse_value(cell, format); });
  return numbers;
}

std::string shape_of(const std::vector<std::string_view>& row,
                     const std::vector<std::string>& missing) {
  std::string shape;
  for (const std::string_view cell : row) {
    const bool gap = spells_missing(cell) || is_among(trimmed(cell), missing);
    shape += cell.empty() ? ' ' : gap ? 'g' : letter_of(cell);
  }
  return shape;
}

}  // namespace

void bind_formats(nb::module_& module) {
  nb::class_<ColumnFormat>(module, "ColumnFormat")
      .def("__init__",
           [](ColumnFormat* self, const std::string& json) {
             serialize(Archive::from_json(json).reader(), *new (self) ColumnFormat());
           })
      .def("to_json", [](ColumnFormat self) {
        Archive archive;
        serialize(archive.writer(), self);
        return archive.to_json();
      });
  nb::enum_<Trait>(module, "Trait", nb::is_arithmetic())
      .value("given_word", Trait::kGivenWord)
      .value("excess_digits", Trait::kExcessDigits)
      .value("leading_zero", Trait::kLeadingZero)
      .value("plus", Trait::kPlus)
      .value("one_decimal", Trait::kOneDecimal)
      .value("trailing_zero", Trait::kTrailingZero)
      .value("short_year", Trait::kShortYear)
      .value("digit", Trait::kDigit)
      .value("mark", Trait::kMark)
      .value("thousands", Trait::kThousands)
      .value("year_last", Trait::kYearLast)
      .value("wider_layout", Trait::kWiderLayout);
  nb::class_<Remarks>(module, "Remarks")
      .def_ro("unreadable_rows", &Remarks::unreadable_rows)
      .def_ro("missing_words", &Remarks::missing_words)
      .def_ro("first_rows", &Remarks::first_rows)
      .def_ro("has_text", &Remarks::has_text)
      .def_ro("mostly_digits", &Remarks::mostly_digits);
  nb::class_<ExportedFrame>(module, "ExportedFrame")
      .def(
          "__arrow_c_stream__",
          [](const ExportedFrame& self, nb::handle) -> nb::object { return self.stream(); },
          nb::arg("requested_schema") = nb::none());
  nb::class_<TextFrame>(module, "TextFrame")
      .def(nb::init<nb::handle, const Formats&, int>())
      .def("infer_formats", &TextFrame::infer_formats)
      .def("read", &TextFrame::read);
  module.attr("MAX_COLUMNS") = limits::kColumns;
  module.def("shape_of", &shape_of);
  module.def("numbers_of", &numbers_of);
  module.def("folded_level", &folded_level);
}

}  // namespace askance::python
