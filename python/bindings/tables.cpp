#include <numeric>

#include "conversion.h"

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
         std::vector<std::string> levels) {
        if (static_cast<Index>(cells.size()) != self.rows())
          throw InputError("column '" + name + "' has the wrong length");
        self.add({std::move(name), kind, cells.data(), cells.stride(0), std::move(levels),
                  keep_alive(cells)});
      },
      nb::arg("name"), nb::arg("kind"), nb::arg("cells").noconvert(), nb::arg("levels"));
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

}  // namespace

void bind_tables(nb::module_& module) {
  nb::enum_<ColumnKind>(module, "Kind")
      .value("number", ColumnKind::kNumber)
      .value("boolean", ColumnKind::kBoolean)
      .value("category", ColumnKind::kCategory)
      .value("time", ColumnKind::kTime)
      .value("text", ColumnKind::kText);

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
      .def_ro("counts", &ColumnSummary::counts);
}

}  // namespace askance::python
