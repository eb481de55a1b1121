#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <numeric>

#include "askance/limits.h"
#include "conversion.h"
#include "table/column_type.h"
#include "table/format_inference.h"
#include "table/number_text.h"
#include "table/spelling.h"
#include "table/value_tally.h"

namespace askance::python {
namespace {

template <class T, int kAxes>
using Strided = nb::ndarray<const T, nb::ndim<kAxes>, nb::device::cpu>;

template <class Held>
std::shared_ptr<const void> keep_alive(const Held& array) {
  return std::make_shared<const Held>(array);
}

template <class T>
void bind_storage(nb::class_<Table>& table) {
  table.def(
      "add",
      [](Table& self, std::string name, ColumnKind kind, const Strided<T, 1>& cells,
         std::vector<std::string> levels, std::optional<ColumnFormat> format) {
        if (static_cast<Index>(cells.size()) != self.rows())
          throw InputError("column '" + name + "' has the wrong length");
        self.add({std::move(name), kind, cells.data(), cells.stride(0), std::move(levels),
                  keep_alive(cells), std::move(format)});
      },
      nb::arg("name"), nb::arg("kind"), nb::arg("cells").noconvert(), nb::arg("levels"),
      nb::arg("format") = nb::none());
  if constexpr (std::is_floating_point_v<T>) {
    table.def_static(
        "from_array",
        [](const Strided<T, 2>& array, ColumnKind kind) {
          Table whole(static_cast<Index>(array.shape(0)), false);
          const auto owner = keep_alive(array);
          for (Index c = 0; c < static_cast<Index>(array.shape(1)); ++c) {
            whole.add({"x" + std::to_string(c),
                       kind,
                       array.data() + c * array.stride(1),
                       array.stride(0),
                       {},
                       owner});
          }
          return whole;
        },
        nb::arg("array").noconvert(), nb::arg("kind"));
  }
}

using Integers = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// Texts come joined, with their lengths in bytes, so that no Python object is made for each.
template <class Visit>
void for_texts(std::string_view joined, const Integers& lengths, const Visit& visit) {
  for (size_t i = 0; i < lengths.size(); ++i) {
    const std::string_view text = joined.substr(0, lengths(i));
    joined.remove_prefix(text.size());
    visit(i, text);
  }
}

// A name, texts, their lengths and counts, what is known, and whether that is binding.
using Question = std::tuple<std::string, std::string_view, Integers, Integers, ColumnFormat, bool>;

std::vector<ColumnFormat> formats_of(const std::vector<Question>& columns, bool point_is_usual,
                                     bool ambiguous_as_levels) {
  std::vector<FormatQuestion> questions;
  for (const Question& column : columns) {
    FormatQuestion& question = questions.emplace_back(
        FormatQuestion{std::get<0>(column), {}, std::get<4>(column), std::get<5>(column)});
    const Integers& counts = std::get<3>(column);
    if (counts.size() != std::get<2>(column).size()) throw InputError("each text needs a count");
    for_texts(std::get<1>(column), std::get<2>(column), [&](size_t i, std::string_view text) {
      question.texts.emplace_back(text, counts(i));
    });
  }
  return infer_formats(questions, point_is_usual,
                       ambiguous_as_levels ? Ambiguity::kAsLevels : Ambiguity::kRefuse);
}

// NaN is missing, and infinity is unreadable.
Output read_texts(const ColumnFormat& format, std::string_view joined, const Integers& lengths) {
  std::vector<double> values(lengths.size());
  {
    const nb::gil_scoped_release release;
    for_texts(joined, lengths, [&](size_t i, std::string_view text) {
      const double value = parse_value(text, format);
      values[i] = is_unreadable(value) ? INFINITY : value;
    });
  }
  return to_python(std::move(values));
}

// A number, a time or a boolean, in any convention.
bool spells_value(std::string_view text) {
  if (parse_plain_number(text)) return true;
  const TextCounts one = {{trimmed(text), 1}};
  const ValueTally number = tally_numbers(one, "");
  return (number.values > 0 && !split_number(one[0].first).value_or(NumberText()).unit_is_word) ||
         tally_dates(one, DateOrder::kUnknown).values > 0 ||
         (text.size() > 1 && parse_boolean(text));
}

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
  module.attr("MAX_COLUMNS") = limits::kColumns;
  module.def("infer_formats", &formats_of);
  module.def("read_texts", &read_texts);
  module.def("spells_value", &spells_value);
  module.def("spells_missing", &spells_missing);
  module.def("folded_level", &folded_level);
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::enum_<ColumnKind>(module, "Kind")
      .value("number", ColumnKind::kNumber)
      .value("boolean", ColumnKind::kBoolean)
      .value("category", ColumnKind::kCategory)
      .value("time", ColumnKind::kTime)
      .value("text", ColumnKind::kText);

  bind_formats(module);
  nb::class_<UnreadableCells>(module, "UnreadableCells")
      .def_ro("column", &UnreadableCells::column)
      .def_ro("count", &UnreadableCells::count)
      .def_ro("first_row", &UnreadableCells::first_row)
      .def_ro("first_text", &UnreadableCells::first_text);

  nb::class_<Census> census(module, "Census");
  nb::class_<Table> table(module, "Table");
  census.def(nb::init<>())
      .def_static("of",
                  [](const Run& run, const Table& part, const std::string& json) {
                    return released(run, [&](const Runtime& runtime) {
                      return Census(part, parse<ModelOptions>(json), runtime);
                    });
                  })
      .def("merge", &Census::merge)
      .def_prop_ro("rows", &Census::rows)
      .def("__getstate__", [](const Census& self) { return bytes_of(self.to_bytes()); })
      .def("__setstate__", [](Census& self, const nb::bytes& bytes) {
        new (&self) Census(Census::from_bytes(view_of(bytes)));
      });

  table.def(nb::init<Index, bool>())
      .def_prop_ro("rows", &Table::rows)
      .def_prop_ro("named", &Table::named)
      .def_prop_ro("width", [](const Table& self) { return self.columns().size(); })
      .def("name", [](const Table& self, size_t column) { return self.columns().at(column).name; })
      .def("read_column",
           [](const Table& self, size_t position) {
             const Column& column = self.columns().at(position);
             const ColumnFormat format = infer_format(self, static_cast<Index>(position));
             std::vector<double> values(self.rows());
             CellReader(column, format).read(self, 0, self.rows(), values.data());
             return std::pair(format.kind, to_python(std::move(values)));
           })
      // Whoever gave a column its format has read it, and can name the rows of its file.
      .def("unreadable_cells",
           [](const Table& self) {
             std::vector<UnreadableCells> found = self.unreadable_cells();
             std::erase_if(found, [&](const UnreadableCells& cells) {
               return std::ranges::find(self.columns(), cells.column, &Column::name)
                   ->format.has_value();
             });
             return found;
           })
      .def("as_sample_of", &Table::as_sample_of)
      .def("slice", [](const Table& self, Index first, Index count) {
        std::vector<Index> rows(std::clamp<Index>(self.rows() - first, 0, count));
        std::iota(rows.begin(), rows.end(), first);
        return self.select(std::move(rows));
      });
  bind_storage<double>(table);
  bind_storage<float>(table);
  bind_storage<int32_t>(table);

  nb::class_<ColumnSummary>(module, "ColumnSummary")
      .def_ro("name", &ColumnSummary::name)
      .def_ro("kind", &ColumnSummary::kind)
      .def_ro("left_out", &ColumnSummary::left_out)
      .def_ro("gaps", &ColumnSummary::gaps)
      .def_ro("levels", &ColumnSummary::levels)
      .def_ro("counts", &ColumnSummary::counts)
      // A fit decides the format of every column but those.
      .def_prop_ro("ignored",
                   [](const ColumnSummary& self) { return self.format.kind == ColumnKind::kText; })
      .def_ro("unreadable", &ColumnSummary::unreadable)
      .def_ro("format", &ColumnSummary::format);
}

}  // namespace askance::python
