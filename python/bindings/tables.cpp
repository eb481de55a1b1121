#include <numeric>

#include "arrow.h"
#include "table/column_type.h"
#include "table/format_inference.h"
#include "table/spelling.h"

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

// `other` is Python's part in a conversion: the `Cells` of a column, by its position, whose type is
// a rare one.
struct Converters {
  void add(Table& table, std::string name, std::optional<Column> column,
           std::optional<ColumnFormat> format) const {
    if (!column) {
      const nb::object cells = other(table.columns().size());
      nb::cast(&table, nb::rv_policy::reference)
          .attr("add")(name, cells[0], cells[1], cells[2], format);
      return;
    }
    for (std::string& level : column->levels) {
      if (!as_written && !is_ascii(level)) level = composed(level);
    }
    column->name = std::move(name);
    column->format = std::move(format);
    table.add(*std::move(column));
  }

  bool as_written;
  nb::handle other;
};

// `formats` is empty, or has one for each column.
Table from_polars(nb::handle polars, std::vector<std::string> names, bool named,
                  const std::vector<const ColumnFormat*>& formats, bool as_written,
                  nb::handle other) {
  const ImportedFrame frame(polars);
  Table table(frame.rows(), named);
  for (size_t c = 0; c < frame.width(); ++c) {
    Converters{as_written, other}.add(
        table, std::move(names.at(c)), frame.column(c),
        formats.empty() ? std::nullopt : std::optional(*formats.at(c)));
  }
  return table;
}

// A column of one cell. A number is stored in `value`.
std::optional<Column> column_of(nb::handle cell, double& value) {
  static constexpr int32_t kOnlyLevel = 0;
  if (std::string text; PyUnicode_CheckExact(cell.ptr()) && nb::try_cast(cell, text))
    return Column{.kind = ColumnKind::kText, .cells = &kOnlyLevel, .levels = {std::move(text)}};
  const bool boolean = PyBool_Check(cell.ptr());
  // A double would round a longer integer, which may be a level.
  const bool number =
      PyFloat_Check(cell.ptr())
          ? nb::try_cast(cell, value)
          : PyLong_Check(cell.ptr()) && nb::try_cast(cell, value) && std::abs(value) < 0x1p53;
  if (!number && !cell.is_none()) return std::nullopt;
  if (cell.is_none()) value = kMissing;
  return Column{.kind = boolean ? ColumnKind::kBoolean : ColumnKind::kNumber, .cells = &value};
}

Table from_row(std::vector<std::string> names, const nb::list& cells, nb::handle other) {
  Table table(1);
  const auto values = std::make_shared<std::vector<double>>(names.size());
  for (size_t c = 0; c < names.size(); ++c) {
    std::optional<Column> column = column_of(cells[c], (*values)[c]);
    if (column) column->owner = values;
    Converters{false, other}.add(table, std::move(names[c]), std::move(column), std::nullopt);
  }
  return table;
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
      .def_static("from_polars", &from_polars)
      .def_static("from_row", &from_row)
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
